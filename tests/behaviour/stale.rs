//! Nothing that may be out of date decides a plan: not a checkout's config, its branches, or a test merge.

use serde_json::json;

use crate::*;

const OLD_CONFIG: &str = "routes: [{ paths: '**', run: [] }]\njobs: { test: }\nsize: off";
const NEW_CONFIG: &str =
    "routes: [{ paths: 'api/**', run: test }]\njobs: { test: , other: false }\nsize: 1 kB";

/// A pull request with a large file, from a branch that is older than the config on `main`.
fn behind_main() -> (World, Step) {
    let world = World::with(&[(CONFIG, OLD_CONFIG)]);
    world.origin.branch("topic", "main");
    let head = world.origin.commit(&[("api/big", &"x".repeat(2000))]);
    world.origin.git(&["checkout", "-q", "main"]);
    let base = world.origin.commit(&[(CONFIG, NEW_CONFIG)]);
    let step = world.configured(Step::pull_request(
        &world.origin.test_merge(&head),
        &base,
        &head,
    ));
    (world, step)
}

#[test]
fn the_config_of_another_commit_is_not_used() {
    let (world, mut step) = behind_main();
    step.payload["pull_request"]["head"]["repo"] = json!({ "full_name": "fork/repo" });
    let [head, left_over, fork, with_crlf] = ["topic", &world.start, "topic", "topic"]
        .map(|commit| world.origin.checkout(&world.origin.id(commit)));
    fork.git(&[
        "remote",
        "set-url",
        "origin",
        "https://example.com/fork/repo",
    ]);
    with_crlf.write(CONFIG, OLD_CONFIG.replace('\n', "\r\n"));
    let archive = world.origin.no_checkout();
    archive.write(CONFIG, OLD_CONFIG);
    for workspace in [&head, &left_over, &fork, &with_crlf, &archive] {
        assert_eq!(step.run(workspace).exits(1).says("api/big").jobs(), "test");
    }

    let outer = world.origin.no_checkout();
    std::fs::rename(&head.path, outer.path.join("code")).unwrap();
    for (input, value) in [
        ("working-directory", "code"),
        ("config", "code/.github/ci-router.yml"),
    ] {
        assert_eq!(
            step.clone().input(input, value).run(&outer).exits(1).jobs(),
            "test"
        );
    }
}

#[test]
fn a_config_that_a_step_wrote_or_that_is_another_repositorys_is_used() {
    let (world, step) = behind_main();
    let written = "jobs: { written: true }\nsize: off";
    let (edited, bare) = (
        world.origin.checkout(&world.start),
        world.origin.no_checkout(),
    );
    for workspace in [&edited, &bare] {
        workspace.write(CONFIG, written);
        assert_eq!(step.run(workspace).exits(0).jobs(), "written");
    }
    let other = Repo::with(&[(CONFIG, written)]);
    other.git(&[
        "remote",
        "add",
        "origin",
        "https://example.com/org/shared-config",
    ]);
    assert_eq!(step.run(&other).exits(0).jobs(), "written");
}

#[test]
fn with_the_right_config_out_of_reach_the_step_fails() {
    let (world, step) = behind_main();
    world.server.state().lasting_fault = Some(Fault::Status(403, String::new()));
    let outcome = step.run(&world.origin.checkout(&world.origin.id("topic")));
    assert!(outcome.exits(2).says("403").outputs.is_empty());
}

#[test]
fn a_checkouts_copy_of_a_branch_never_stands_in_for_the_servers() {
    let world = World::new();
    world.origin.touch(&["api/a"]);
    world.origin.branch("queue", "main");
    let revert = world.origin.commit(&[("api/a", "a")]);
    let checkout = world.origin.full_checkout(&revert);
    checkout.git(&["update-ref", "refs/remotes/origin/main", &world.start]);
    checkout.git(&["update-ref", "refs/remotes/origin/deleted", &world.start]);

    let group = json!({ "merge_group": { "base_ref": "refs/heads/main", "head_sha": revert } });
    let queued = Step::new(
        "merge_group",
        "refs/heads/gh-readonly-queue/main/pr-1",
        &revert,
        group,
    );
    let manual = world.filtered(Step::manual("queue", &revert));
    assert_eq!(
        manual
            .clone()
            .input("base", "deleted")
            .run(&checkout)
            .filters(),
        "all"
    );
    for step in [
        queued,
        Step::push("queue", ZERO, &revert),
        manual.input("base", "main"),
    ] {
        let step = world.filtered(step);
        world.server.state().lasting_fault = None;
        assert_eq!(step.run(&checkout).filters(), "api");
        world.server.state().lasting_fault = Some(Fault::Status(403, String::new()));
        assert_eq!(
            step.run(&checkout)
                .says("::warning::There is no diff")
                .filters(),
            "all"
        );
    }
}

#[test]
fn a_test_merge_with_another_base_is_not_trusted() {
    let world = World::new();
    world.origin.branch("lower", "main");
    let lower = world.origin.touch(&["api/b"]);
    world.origin.branch("topic", "lower");
    let head = world.origin.touch(&["docs/b"]);
    let tree = world.origin.id("topic^{tree}");
    let merge = world.origin.git(&[
        "commit-tree",
        &tree,
        "-p",
        &lower,
        "-p",
        &head,
        "-m",
        "merge",
    ]);
    world
        .origin
        .git(&["update-ref", "refs/pull/1/merge", &merge]);

    let retargeted = world.filtered(Step::pull_request(&merge, &world.start, &head));
    assert_eq!(world.answer(&retargeted), "api docs");
    let mut edited = world.filtered(Step::pull_request(&merge, &lower, &head));
    edited.payload["changes"] = json!({ "base": { "ref": { "from": "lower" } } });
    assert_eq!(world.answer(&edited), "api docs");

    // Once the lower branch is merged, the same test merge is right.
    world.origin.git(&["branch", "-f", "main", "lower"]);
    assert_eq!(world.answer(&retargeted), "docs");
}

#[test]
fn base_and_ref_name_things_in_the_repository_of_the_working_directory() {
    let world = World::new();
    world.origin.branch("develop", "main");
    let own = world.origin.touch(&["docs/b"]);

    let other = Repo {
        path: world.origin.home.path().join("org/other"),
        ..world.origin.clone()
    };
    std::fs::create_dir(&other.path).unwrap();
    other.git(&["init", "-q", "-b", "main", "--template="]);
    other.git(&["config", "uploadpack.allowFilter", "true"]);
    other.commit(&[("README", "")]);
    other.branch("develop", "main");
    let tip = other.touch(&["api/b"]);

    let host = world
        .server
        .url
        .trim_start_matches("http://")
        .split(':')
        .next()
        .unwrap();
    for origin in [
        format!("{}/org/other", world.server.url),
        format!("git@{host}:org/other.git"),
    ] {
        let (workspace, checkout) = (world.origin.no_checkout(), other.checkout(&tip));
        checkout.git(&["remote", "set-url", "origin", &origin]);
        let at_the_top = world
            .filtered(Step::manual("develop", &own))
            .input("base", "main");
        assert_eq!(at_the_top.run(&checkout).filters(), "api");
        checkout.git(&["remote", "rename", "origin", "source"]);
        std::fs::rename(&checkout.path, workspace.path.join("other")).unwrap();
        for event in [
            Step::manual("develop", &own),
            Step::push("develop", &world.start, &own),
        ] {
            let step = world
                .filtered(event)
                .input("working-directory", "other")
                .input("base", "main");
            assert_eq!(step.run(&workspace).exits(0).filters(), "api");
            assert_eq!(
                step.input("ref", "develop")
                    .run(&workspace)
                    .exits(0)
                    .filters(),
                "api"
            );
        }
    }
}

#[test]
fn head_in_a_base_is_the_commit_under_test() {
    let world = World::new();
    world.origin.touch(&["web/b"]);
    let tested = world.origin.touch(&["api/b"]);
    let later = world.origin.touch(&["docs/b"]);
    let step = world
        .filtered(Step::manual("main", &tested))
        .input("base", "HEAD~1");
    assert_eq!(
        step.run(&world.origin.full_checkout(&later)).filters(),
        "api"
    );
}

#[test]
fn every_spelling_of_a_branch_is_asked_of_the_server() {
    let world = World::new();
    world.origin.touch(&["api/a"]);
    world.origin.branch("topic", "main");
    let revert = world.origin.commit(&[("api/a", "a")]);
    world.origin.git(&["checkout", "-q", "main"]);
    let checkout = world.origin.full_checkout(&revert);
    checkout.git(&["update-ref", "refs/remotes/origin/main", &world.start]);
    checkout.git(&["branch", "-q", "main", "origin/main"]);
    for base in [
        "main",
        "heads/main",
        "remotes/origin/main",
        "origin",
        "origin/HEAD",
        "main@{u}",
    ] {
        let step = world
            .filtered(Step::manual("topic", &revert))
            .input("base", base);
        assert_eq!(step.run(&checkout).filters(), "api", "{base}");
    }
}
