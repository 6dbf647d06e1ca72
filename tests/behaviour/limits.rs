//! Input past each limit is refused. Every run here is capped at 1 GB of address space and 20 s of CPU, so work
//! that runs away fails the test; how quick a refusal is, the benchmarks say.

use std::process::Command;

use crate::*;

fn capped(step: &Step, workspace: &Repo) -> Outcome {
    let mut command = Command::new("/bin/sh");
    command.args([
        "-c",
        "ulimit -v 1000000 && ulimit -t 20 && exec \"$0\" action",
        BINARY,
    ]);
    let files = step.prepare(&mut command, workspace);
    Step::finish(&mut command, &files)
}

fn with_config(config: &str) -> Outcome {
    let world = World::new();
    let step = world.push(&["api/b"]).input("filters", "");
    world.origin.write(CONFIG, config);
    capped(&step, &world.origin)
}

#[test]
fn configs() {
    let laughs: String = (0..12)
        .map(|n| {
            format!(
                "  l{}: &l{} [{}]\n",
                n + 1,
                n + 1,
                vec![format!("*l{n}"); 9].join(",")
            )
        })
        .collect();
    let long_alias = format!(
        "filters:\n  a: &a {}\n  b: [{}]",
        "x".repeat(4000),
        vec!["*a"; 20_000].join(",")
    );
    let ranges: String = (0..2000)
        .map(|n| format!("  f{n}: 'x{n}/{{1..4000}}'\n"))
        .collect();
    let formats = "format('{0}{0}{0}{0}{0}{0}{0}{0}{0}{0}', ".repeat(20) + "'x'" + &")".repeat(20);
    for (config, message) in [
        ("#".repeat((1 << 20) + 1), "larger than the limit of 1 MiB"),
        (
            format!("filters: {{ a: {}x{} }}", "[".repeat(40), "]".repeat(40)),
            "too deeply nested",
        ),
        (format!("filters: {}", "[".repeat(100_000)), "ci-router.yml"),
        (
            format!("filters:\n  l0: &l0 [x]\n{laughs}"),
            "expands too far",
        ),
        (long_alias, "expands too far"),
        (
            format!("filters: {{ a: {} }}", "x".repeat(4097)),
            "longer than 4096 bytes",
        ),
        (
            "filters: { a: '{1..999999999}' }".to_owned(),
            "too many alternatives",
        ),
        (
            format!("filters: {{ a: '{}' }}", "{a,b}".repeat(800)),
            "too many alternatives",
        ),
        (
            format!("filters: {{ a: '{}' }}", "{1..4000}".repeat(400)),
            "too many alternatives",
        ),
        (
            format!("filters: {{ a: '{}' }}", "@(".repeat(2000)),
            "nests deeper than 16",
        ),
        (format!("filters:\n{ranges}"), "too many patterns"),
        (
            format!("full: {}true{}", "(".repeat(5000), ")".repeat(5000)),
            "nested too deeply",
        ),
        (
            format!("full: {}true", "true||".repeat(4000)),
            "longer than 21000 bytes",
        ),
        (format!("full: {}1", "0||".repeat(501)), "500 operators"),
        (format!("full: \"{formats}\""), "too large"),
        (
            format!(
                "jobs:\n{}",
                (0..2001).map(|n| format!("  j{n}:\n")).collect::<String>()
            ),
            "more than 2000 jobs",
        ),
    ] {
        assert!(
            with_config(&config)
                .exits(2)
                .says(message)
                .outputs
                .is_empty()
        );
    }
}

#[test]
fn configs_just_within_the_limits_work() {
    let chain: String = (0..20_000)
        .map(|n| format!("  o{n}: o{} || o{}\n", n + 1, n + 1))
        .collect();
    assert_eq!(
        with_config(&format!(
            "outputs:\n{chain}  o20000: true\njobs: {{ a: o0 }}"
        ))
        .exits(0)
        .jobs(),
        "a"
    );
    assert_eq!(
        with_config(&format!("jobs: {{ a: {}1 }}", "0||".repeat(500))).jobs(),
        "a"
    );
    assert_eq!(
        with_config(&format!("filters: {{ a: '{}api/b' }}", "?(x)".repeat(1000))).filters(),
        "a"
    );
}

#[test]
fn a_costly_pattern_on_a_long_path_is_answered_or_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    let name: String = (0..4000)
        .map(|_| if random.bool() { 'a' } else { 'b' })
        .collect();
    let repo = Repo::new();
    let step = push_of_tree(
        &repo,
        &tree(&repo, &format!("100644 blob {}\t{name}", "1".repeat(40))),
    );
    let nested = "*!(".repeat(8) + "*a????????????????" + &")*b??".repeat(8) + "c";
    for (pattern, code) in [
        ("+(a|aa)*(*(a))c", 0),
        (&format!("*a{}c", "?".repeat(40)), 0),
        (&("*a".repeat(2000) + "c"), 2),
        (&nested, 2),
    ] {
        let outcome = capped(
            &step.clone().input("filters", &format!("f: '{pattern}'")),
            &repo,
        );
        if outcome.code == 0 {
            assert_eq!(outcome.filters(), "");
        } else {
            outcome.exits(code).says("too complex");
        }
    }
}

fn tree(repo: &Repo, entries: &str) -> String {
    repo.git_with_input(&["mktree", "--missing"], entries.as_bytes())
}

fn push_of_tree(repo: &Repo, tree: &str) -> Step {
    let before = repo.commit_index();
    Step::push(
        "main",
        &before,
        &repo.git(&["commit-tree", tree, "-p", &before, "-m", "tree"]),
    )
    .input("filters", FILTERS)
}

#[test]
fn trees() {
    let repo = Repo::new();
    let mut bomb = format!("100644 blob {}", "1".repeat(40));
    for _ in 0..10 {
        bomb = format!(
            "40000 tree {}",
            tree(
                &repo,
                &(0..100)
                    .map(|n| format!("{bomb}\t{n}\n"))
                    .collect::<String>()
            )
        );
    }
    capped(&push_of_tree(&repo, &bomb[11..]), &repo)
        .exits(2)
        .says("more paths than the limit");

    let deep = format!(
        "commit refs/heads/deep\ncommitter t <t@example.com> 1 +0000\ndata 0\nM 100644 inline {}f\ndata 0\n",
        "d/".repeat(1025)
    );
    repo.git_with_input(&["fast-import", "--quiet"], deep.as_bytes());
    capped(&push_of_tree(&repo, "deep^{tree}"), &repo)
        .exits(2)
        .says("deeper than the limit of 1024");
}

#[test]
fn answers_from_the_server() {
    let world = World::with(&[("big.yml", &"#".repeat(2 << 20))]);
    let step = world.push(&["api/b"]);
    let run = |step: &Step| capped(step, &world.origin.no_checkout()).exits(2);
    run(&step.clone().input("filters", "big.yml")).says("larger than the limit of 1 MiB");
    world.server.state().lasting_fault = Some(Fault::Body(
        b"000dpackfile\n0011\x01PACK\0\0\0\x02\xff\xff\xff\xff0000".to_vec(),
    ));
    run(&step).says("more than 10000000 objects");
    world.server.state().lasting_fault = Some(Fault::Body(vec![b'0'; 17 << 20]));
    run(&step.input("base", "other")).says("larger than the limit of 16 MiB");
}

#[test]
fn reports_and_json() {
    let repo = Repo::new();
    repo.write("deep.xml", "<testsuite>".repeat(1_000_000));
    repo.write(
        "deep.json",
        format!(r#"{{"tests":[{{"parameters":{}"#, "[".repeat(1_000_000)),
    );
    repo.write("entities.xml", r#"<!DOCTYPE t [<!ENTITY a "&b;&b;"><!ENTITY b "&a;&a;">]><testsuite><testcase name="&a;"/></testsuite>"#);
    let results = |file: &str| capped(&Step::command("results").input("reports", file), &repo);
    results("deep.xml")
        .exits(2)
        .says("deeper than the limit of 256");
    results("deep.json").exits(2).says("recursion limit");
    results("entities.xml").exits(0);
    capped(
        &Step::command("gate").input("needs", &format!(r#"{{"a":{}"#, "[".repeat(100_000))),
        &repo,
    )
    .exits(2)
    .says("recursion limit");
}
