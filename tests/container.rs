//! The image that the Dockerfile builds, under `act`. `.ci/container` sets up what these need and runs them.
#![allow(clippy::unwrap_used, clippy::print_stdout)]

mod support;

use std::process::Command;

use support::*;

const IMAGE: &str = "localhost/ci-router:test";

fn succeeds(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

/// A pull request to a repository that has the README's config.
fn pull_request(files: &[(&str, &str)]) -> (Repo, Step) {
    let origin = Repo::with(&[
        (".github/ci-router.yml", &blocks("README.md", "yaml")[0]),
        ("api/a", ""),
    ]);
    origin.branch("topic", "main");
    let head = origin.commit(files);
    let step = Step::pull_request(&origin.test_merge(&head), &origin.id("main"), &head);
    (origin, step)
}

struct Run {
    is_green: bool,
    log: String,
}

/// Runs the README's workflow, after `edit`, in a workspace that holds no checkout.
fn act(
    origin: &Repo,
    step: &Step,
    server: &Server,
    authority: Option<&std::path::Path>,
    edit: (&str, &str),
) -> Run {
    let (action, workspace) = (origin.no_checkout(), origin.no_checkout());
    action.write("action.yml", project_file("action.yml"));
    action.write("Dockerfile", format!("FROM {IMAGE}"));
    let workflow = blocks("README.md", "yaml")[1].replace(edit.0, edit.1);
    workspace.write(
        "ci.yml",
        format!("defaults: {{ run: {{ shell: sh }} }}\n{workflow}"),
    );
    workspace.write("event.json", step.payload.to_string());

    let mut command = Command::new("act");
    command
        .current_dir(&workspace.path)
        .env("ACT_DISABLE_VERSION_CHECK", "1")
        .env("HOME", &action.path);
    command.args(
        "pull_request -W ci.yml -e event.json --bind --pull=false --no-cache-server --action-offline-mode"
            .split(' '),
    );
    command.args(
        "--container-daemon-socket - --network host --concurrent-jobs 1 -P ubuntu-latest=localhost/job:1"
            .split(' '),
    );
    command.args([
        "--secret",
        "GITHUB_TOKEN=s3cret",
        "--local-repository",
        &format!("org/ci-router@v1={}", action.path.display()),
    ]);
    let mut variables = step
        .clone()
        .server(server)
        .env("SHA_REF", &step.variables["GITHUB_SHA"]);
    if let Some(authority) = authority {
        std::fs::copy(authority, workspace.path.join("ca.pem")).unwrap();
        variables = variables.env("SSL_CERT_FILE", "ca.pem");
    }
    for (name, value) in &variables.variables {
        command.args(["--env", &format!("{name}={}", value.display())]);
    }
    let output = command.output().unwrap();
    Run {
        is_green: output.status.success(),
        log: String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
    }
}

impl Run {
    #[track_caller]
    fn is(&self, is_green: bool, present: &[&str], absent: &[&str]) {
        let gate = if is_green {
            "| Gate: green"
        } else {
            "| Gate: red"
        };
        let has = |text: &&str| self.log.contains(*text);
        assert!(
            self.is_green == is_green
                && has(&gate)
                && present.iter().all(has)
                && !absent.iter().any(has),
            "{}",
            self.log
        );
    }
}

#[test]
#[ignore = "run by .ci/container"]
fn only_the_planned_jobs_run_and_the_gate_is_green() {
    let (origin, step) = pull_request(&[("api/b", "")]);
    let run = act(&origin, &step, &Server::start(&origin), None, ("", ""));
    run.is(
        true,
        &["| testing api", "api/b takes the route api/**"],
        &["| testing web", "| building the site"],
    );
}

#[test]
#[ignore = "run by .ci/container"]
fn a_private_repository_over_https() {
    let (origin, step) = pull_request(&[("web/b", "")]);
    let (server, authority) = Server::start_with_tls(&origin);
    server.state().authorization = Some("Basic eC1hY2Nlc3MtdG9rZW46czNjcmV0".to_owned());
    let run = act(&origin, &step, &server, Some(&authority), ("", ""));
    run.is(
        true,
        &["| testing web", "| building the site"],
        &["| testing api"],
    );
}

#[test]
#[ignore = "run by .ci/container"]
fn a_failing_job_turns_the_gate_red() {
    let (origin, step) = pull_request(&[("docs/b", "")]);
    let run = act(
        &origin,
        &step,
        &Server::start(&origin),
        None,
        ("echo \"building the site\"", "exit 1"),
    );
    run.is(false, &["job `site`: it failed"], &["| testing"]);
}

#[test]
#[ignore = "run by .ci/container"]
fn an_oversized_file_turns_the_gate_red() {
    let (origin, step) = pull_request(&[("api/big", &"x".repeat(1_048_577))]);
    let run = act(&origin, &step, &Server::start(&origin), None, ("", ""));
    run.is(
        false,
        &["api/big has 1048577 bytes", "job `plan`: it failed"],
        &["| testing"],
    );
}

#[test]
#[ignore = "run by .ci/container"]
fn the_image_is_one_small_binary() {
    let container =
        String::from_utf8(succeeds(Command::new("podman").args(["create", IMAGE]))).unwrap();
    let export = |then: &str| {
        succeeds(Command::new("sh").args([
            "-c",
            &format!("podman export {} | {then}", container.trim()),
        ]))
    };
    assert_eq!(
        String::from_utf8(export("tar --list")).unwrap(),
        "ci-router\ntmp/\n"
    );
    let compressed = export("gzip").len();
    println!("the image is {compressed} bytes compressed");
    assert!(compressed <= 5_000_000);
}

#[test]
#[ignore = "run by .ci/container"]
fn it_finds_its_server_by_name_and_reads_another_users_checkout() {
    let (origin, step) = pull_request(&[("api/b", "")]);
    let (server, checkout) = (
        Server::start(&origin),
        origin.checkout(step.variables["GITHUB_SHA"].to_str().unwrap()),
    );
    checkout.write("event.json", step.payload.to_string());
    let mut command = Command::new("podman");
    command.args([
        "run",
        "--rm",
        "--network=host",
        "--user=1001",
        "--workdir=/w",
        &format!("--volume={}:/w:ro", checkout.path.display()),
    ]);
    let step = (step.env(
        "GITHUB_SERVER_URL",
        server.url.replace("127.0.0.1", "localhost"),
    ))
    .env("GITHUB_EVENT_PATH", "event.json")
    .env("GITHUB_OUTPUT", "/tmp/output");
    command.args(
        step.variables
            .iter()
            .map(|(name, value)| format!("--env={name}={}", value.display())),
    );
    succeeds(
        Command::new("chmod")
            .args(["-R", "a+rX"])
            .arg(&checkout.path),
    );
    let log = String::from_utf8(succeeds(command.args([IMAGE, "action"]))).unwrap();
    assert!(log.contains("api/b takes the route"), "{log}");
}

#[test]
#[ignore = "run by .ci/container"]
fn the_released_binary_plans_outside_the_container() {
    let repo = Repo::with(&[
        ("LICENSE", ""),
        (".github/ci-router.yml", "jobs: { a: true }"),
    ]);
    let mut package = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.github/release.sh"));
    package.current_dir(&repo.path).envs([
        ("ENGINE", "podman"),
        ("ARCH", "amd64"),
        ("VERSION", env!("CARGO_PKG_VERSION")),
    ]);
    succeeds(package.args(["package", IMAGE]));
    let script =
        "tar -xzf dist/ci-router-linux-amd64.tar.gz -C dist && dist/ci-router plan --head HEAD";
    let report = succeeds(
        Command::new("sh")
            .current_dir(&repo.path)
            .args(["-c", script]),
    );
    assert!(report.starts_with(b"Plan: run 1 of 1 job"));
}
