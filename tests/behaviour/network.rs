//! The HTTP edge.

use crate::*;

/// `x-access-token:s3cret` in base 64.
const CREDENTIALS: &str = "eC1hY2Nlc3MtdG9rZW46czNjcmV0";

fn status(code: u16) -> Fault {
    Fault::Status(code, String::new())
}

#[test]
fn a_private_repository_takes_the_token_or_the_stored_credentials() {
    let world = World::new();
    world.server.state().authorization = Some(format!("Basic {CREDENTIALS}"));
    let step = world.push(&["api/b"]);
    for (token, expected) in [("s3cret", "api"), ("s3cret-expired", "all"), ("", "all")] {
        let outcome = world.run(&step.clone().input("token", token));
        assert_eq!(outcome.filters(), expected);
        let everything = format!("{outcome:?}");
        assert!(!everything.contains("s3cret") && !everything.contains(CREDENTIALS));
    }

    // actions/checkout keeps them in a file of their own, which the repository's config includes.
    let checkout = world.origin.checkout(sha_of(&step));
    let file = world.origin.no_checkout().path.join("credentials");
    std::fs::write(
        &file,
        format!(
            "[http \"{}/\"]\nextraheader = AUTHORIZATION: basic {CREDENTIALS}\n",
            world.server.url
        ),
    )
    .unwrap();
    checkout.git(&[
        "config",
        &format!("includeIf.gitdir:{}/.git.path", checkout.path.display()),
        file.to_str().unwrap(),
    ]);
    assert_eq!(step.run(&checkout).filters(), "api");
}

#[test]
fn a_passing_fault_does_not_change_the_answer() {
    let world = World::new();
    let step = world.push(&["api/b"]);
    let wait = |code| Fault::Status(code, "Retry-After: 1\r\n".to_owned());
    for fault in [
        status(502),
        wait(429),
        wait(403),
        Fault::CutOff,
        Fault::Corrupt,
        Fault::Body(b"<html>".to_vec()),
    ] {
        world.server.state().faults.push_back(Some(fault));
        assert_eq!(world.run(&step).exits(0).filters(), "api");
    }
}

#[test]
fn a_lasting_fault_runs_everything_with_a_warning() {
    let faults = [
        status(503),
        status(404),
        Fault::CutOff,
        Fault::Corrupt,
        Fault::Body(b"0000".to_vec()),
        Fault::Hang,
        Fault::Trickle,
    ];
    std::thread::scope(|scope| {
        for fault in faults {
            scope.spawn(|| {
                let world = World::new();
                let step = world.push(&["api/b"]);
                let most_requests = if matches!(fault, Fault::Hang | Fault::Trickle) {
                    2
                } else {
                    6
                };
                world.server.state().lasting_fault = Some(fault);
                let outcome = world
                    .run(&step)
                    .exits(0)
                    .says("::warning::There is no diff");
                assert_eq!(
                    (outcome.filters().as_str(), outcome.output("api_count")),
                    ("all", "1")
                );
                assert!(world.server.state().requests.len() <= most_requests);
            });
        }
    });
}

#[test]
fn a_long_retry_after_is_not_waited_for() {
    let world = World::new();
    world.server.state().lasting_fault =
        Some(Fault::Status(429, "Retry-After: 3600\r\n".to_owned()));
    assert_eq!(world.run(&world.push(&["api/b"])).filters(), "all");
    assert_eq!(world.server.state().requests.len(), 1);
}

#[test]
fn a_file_list_that_cannot_be_made_fails_the_step() {
    let world = World::new();
    world.server.state().lasting_fault = Some(status(404));
    let step = world.push(&["api/b"]).input("list-files", "json");
    assert!(
        world
            .run(&step)
            .exits(2)
            .says("lists every tracked file")
            .outputs
            .is_empty()
    );
    assert_eq!(
        step.run(&world.origin.checkout(sha_of(&step)))
            .output("api_files"),
        r#"["api/a","api/b"]"#
    );
}

#[test]
fn a_redirect_carries_the_token_only_within_the_server() {
    let world = World::new();
    let other = Server::start(&world.origin);
    let step = world.push(&["api/b"]).input("token", "s3cret");
    world.server.state().faults.extend([
        Some(Fault::Redirect("/renamed".to_owned())),
        Some(Fault::Redirect(other.url.clone())),
    ]);
    assert_eq!(world.run(&step).filters(), "api");
    let have_the_token = |server: &Server| -> Vec<bool> {
        server
            .state()
            .requests
            .iter()
            .map(|request| request.headers.contains_key("authorization"))
            .collect()
    };
    assert_eq!(
        (have_the_token(&world.server), have_the_token(&other)),
        (vec![true, true], vec![false])
    );

    world.server.state().lasting_fault = Some(Fault::Redirect(String::new()));
    assert_eq!(
        world
            .run(&step)
            .says("redirects more than 5 times")
            .filters(),
        "all"
    );
}

#[test]
fn https_needs_a_trusted_certificate_and_stays_https() {
    let world = World::new();
    let (server, authority) = Server::start_with_tls(&world.origin);
    let step = world.push(&["api/b"]).server(&server);
    assert_eq!(world.run(&step).says("set SSL_CERT_FILE").filters(), "all");
    let step = step.env("SSL_CERT_FILE", authority);
    assert_eq!(world.run(&step).filters(), "api");
    server.state().lasting_fault = Some(Fault::Redirect(world.server.url.clone()));
    assert_eq!(world.run(&step).says("from HTTPS to HTTP").filters(), "all");
    assert!(world.server.state().requests.is_empty());
}

#[test]
fn a_proxy_is_used_unless_excepted() {
    let world = World::new();
    let proxy = Server::start(&world.origin);
    let step = world.push(&["api/b"]).env("HTTP_PROXY", &proxy.url);
    assert_eq!(world.run(&step).filters(), "api");
    assert!(world.server.state().requests.is_empty());

    let address = world.server.url.trim_start_matches("http://");
    let elsewhere = world.push(&["api/c"]).env("HTTPS_PROXY", &proxy.url);
    for (step, is_proxied) in [
        (step.clone().env("NO_PROXY", "127.0.0.1"), false),
        (step.clone().env("no_proxy", format!("a, {address}")), false),
        (step.clone().env("NO_PROXY", "127.0.0.1:1"), true),
        (elsewhere, false),
    ] {
        proxy.state().requests.clear();
        assert_eq!(world.run(&step).filters(), "api");
        assert_eq!(!proxy.state().requests.is_empty(), is_proxied);
    }
}

#[test]
fn a_refused_token_names_the_permission_and_a_rate_limit_does_not() {
    let world = World::new();
    let step = world.push(&["api/b"]);
    let quota = "X-RateLimit-Remaining: 0\r\nX-RateLimit-Reset: 99999999999\r\n";
    for (fault, is_denied) in [
        (status(401), true),
        (status(403), true),
        (status(404), true),
        (status(400), false),
        (Fault::Status(403, quota.to_owned()), false),
    ] {
        world.server.state().lasting_fault = Some(fault);
        let log = world.run(&step).stdout;
        let names_it = log.contains("the token needs `contents: read`");
        assert_eq!(names_it, is_denied, "{log}");
    }
}

#[test]
fn an_enterprise_server_url_keeps_its_path() {
    let world = World::new();
    let step = world
        .push(&["api/b"])
        .env("GITHUB_SERVER_URL", format!("{}/git/", world.server.url));
    assert_eq!(world.run(&step).filters(), "api");
    assert_eq!(
        world.server.state().requests[0].target,
        "/git/org/repo/git-upload-pack"
    );
}

#[test]
fn a_server_with_no_filters_or_only_some_gives_the_same_answer() {
    for setting in ["uploadpack.allowFilter", "uploadpackfilter.tree.allow"] {
        let world = World::new();
        world.origin.branch("topic", "main");
        let step = world.filtered(Step::push("topic", ZERO, &world.origin.touch(&["api/a"])));
        let blobless = world
            .origin
            .fetched(sha_of(&step), &["--depth=1", "--filter=blob:none"]);
        world.origin.git(&["config", setting, "false"]);
        assert_eq!(world.answer(&step), "api");
        assert_eq!(step.run(&blobless).filters(), "api");
    }
}

#[test]
fn a_small_pull_request_takes_few_requests_and_no_other_blobs() {
    let mut random = fastrand::Rng::with_seed(1);
    let world = World::with_config("");
    (0..300).for_each(|n| {
        world.origin.write(
            format!("web/{}/{n}", n % 30),
            (0..2000).map(|_| random.u8(..)).collect::<Vec<_>>(),
        )
    });
    world.origin.commit(&[]);
    let step = world.pull_request(|repo| repo.touch(&["api/b", "web/0/0"]));
    for (workspace, most_requests, most_bytes) in [
        (world.origin.no_checkout(), 3, 16_000),
        (world.origin.checkout(sha_of(&step)), 1, 1500),
    ] {
        *world.server.state() = State::default();
        assert_eq!(step.run(&workspace).filters(), "api web");
        let state = world.server.state();
        assert!(
            state.requests.len() <= most_requests && state.bytes_sent <= most_bytes,
            "{} {}",
            state.requests.len(),
            state.bytes_sent
        );
    }
}

#[test]
fn https_goes_through_a_proxys_tunnel_with_the_token_inside() {
    use std::{
        io::{self, BufRead, BufReader, Write},
        net::{TcpListener, TcpStream},
    };

    let world = World::new();
    let (server, authority) = Server::start_with_tls(&world.origin);
    let (proxy, address) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        server.url.replace("https://", ""),
    );
    let step = (world
        .push(&["api/b"])
        .server(&server)
        .input("token", "s3cret"))
    .env("SSL_CERT_FILE", authority)
    .env(
        "HTTPS_PROXY",
        format!("http://{}", proxy.local_addr().unwrap()),
    );
    let (sender, seen) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut client = proxy.accept().unwrap().0;
        let head: String = BufReader::new(&client)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        sender.send(head).unwrap();
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        let upstream = TcpStream::connect(address).unwrap();
        let (mut from, mut to) = (client.try_clone().unwrap(), upstream.try_clone().unwrap());
        std::thread::spawn(move || io::copy(&mut from, &mut to));
        io::copy(&mut &upstream, &mut client)
    });
    assert_eq!(world.run(&step).filters(), "api");
    let head = seen.try_recv().unwrap();
    assert!(head.starts_with("CONNECT 127.0.0.1:") && !head.contains(CREDENTIALS));
}
