//! The file-size limit.

use crate::*;

const MIB: usize = 1 << 20;

fn adding(world: &World, path: &str, size: usize) -> Step {
    world.pull_request(|repo| repo.commit(&[(path, &"x".repeat(size))]))
}

#[test]
fn one_byte_over_a_mebibyte_fails_after_the_outputs_are_written() {
    let world = World::with_config("");
    world.run(&adding(&world, "api/big", MIB)).exits(0);
    let step = adding(&world, "api/big", MIB + 1);
    for (step, setting) in [
        (step.clone(), "size.allow"),
        (world.filtered(step), "allow-large-files"),
    ] {
        let outcome = world
            .run(&step)
            .exits(1)
            .says("::error file=api/big::`api/big` has 1048577 bytes")
            .says(setting);
        assert_eq!(outcome.filters(), "api");
        assert!(outcome.summary.contains("1 file over the limit of 1 MiB"));
    }
}

#[test]
fn the_config_and_the_inputs_set_the_limit() {
    for (size, code) in [
        ("off", 0),
        ("2 kB", 0),
        ("1999", 1),
        ("{ limit: 1.5KiB }", 1),
        ("{ limit: 1k, allow: ['**/big'] }", 0),
    ] {
        let world = World::with_config(&format!("size: {size}"));
        world.run(&adding(&world, "api/big", 2000)).exits(code);
    }
    let world = World::with_config("size: { limit: 1 kB, allow: 'web/**' }");
    let step = adding(&world, "api/big", 2000);
    for (input, value, code) in [
        ("max-file-size", "off", 0),
        ("max_file_size", "2000", 0),
        ("max-file-size", "lots", 2),
        ("allow-large-files", "**/*.png\n  api/*  \n", 0),
        ("allow-large-files", "['api/**']", 0),
        ("allow-large-files", "api/**\n!**/big", 1),
    ] {
        world.run(&step.clone().input(input, value)).exits(code);
    }
}

#[test]
fn only_new_contents_count() {
    let big = "x".repeat(3 * MIB);
    let world = World::with(&[("api/big", &big)]);
    let exits = |code, change: &dyn Fn(&Repo) -> String| {
        let step = world.pull_request(|repo| {
            change(repo);
            repo.commit_index()
        });
        world.run(&world.filtered(step)).exits(code);
    };
    exits(0, &|repo| repo.git(&["mv", "api/big", "docs/big"]));
    exits(0, &|repo| repo.git(&["rm", "api/big"]));
    exits(0, &|repo| {
        repo.git(&["update-index", "--chmod=+x", "api/big"]) + &repo.git(&["checkout", "."])
    });
    exits(1, &|repo| {
        repo.commit(&[("api/big", &big.replace('x', "y"))])
    });
    exits(1, &|repo| repo.commit(&[("docs/copy", &big)]));
    exits(1, &|repo| {
        repo.git(&["mv", "api/big", "docs/big"]) + &repo.commit(&[("docs/copy", &big)])
    });
}

#[test]
fn symlinks_and_submodules_have_no_size() {
    let world = World::new();
    let step = world.pull_request(|repo| {
        std::os::unix::fs::symlink("a/target/longer/than/the/limit", repo.path.join("api/link"))
            .unwrap();
        repo.git(&["add", "."]);
        repo.git(&[
            "update-index",
            "--add",
            "--cacheinfo",
            &format!("160000,{},api/module", "1".repeat(40)),
        ]);
        repo.commit_index()
    });
    let outcome = world
        .run(&world.filtered(step).input("max-file-size", "5"))
        .exits(0);
    assert!(!outcome.stdout.contains("::warning"));
}

#[test]
fn a_push_is_not_checked() {
    let world = World::new();
    world
        .run(&world.push(&["api/b"]).input("max-file-size", "5"))
        .exits(0);
}

#[test]
fn with_no_diff_the_check_is_skipped_with_a_warning() {
    let world = World::new();
    let step = world.filtered(adding(&world, "api/big", MIB + 1));
    world.server.state().lasting_fault = Some(Fault::Status(404, String::new()));
    let outcome = step
        .run(&world.origin.checkout(sha_of(&step)))
        .exits(0)
        .says("::warning::The file-size check was skipped");
    assert!(outcome.summary.contains("The file-size check was skipped"));
}

#[test]
fn a_size_that_cannot_be_read_fails_the_step() {
    let world = World::new();
    let step = world.filtered(adding(&world, "api/big", MIB + 1));
    let later = "Retry-After: 3600\r\n".to_owned();
    for fault in [
        Fault::Status(403, String::new()),
        Fault::Status(429, later.clone()),
        Fault::Status(503, later),
        Fault::Corrupt,
    ] {
        // The first request brings the trees, and the next is for the blobs.
        world.server.state().faults = [None].into();
        world.server.state().lasting_fault = Some(fault);
        let outcome = world
            .run(&step)
            .exits(1)
            .says("::error::The sizes of the changed files could not be read");
        assert_eq!(outcome.filters(), "api");
    }
}

#[test]
fn the_merge_queue_is_checked() {
    let world = World::new();
    world.origin.branch("queue", "main");
    let head = world.origin.commit(&[("api/big", &"x".repeat(MIB + 1))]);
    let group =
        serde_json::json!({ "merge_group": { "base_ref": "refs/heads/main", "head_sha": head } });
    let step = Step::new(
        "merge_group",
        "refs/heads/gh-readonly-queue/main/pr-1",
        &head,
        group,
    );
    world.run(&world.filtered(step)).exits(1).says("api/big");
}

#[test]
fn with_history_a_file_that_was_added_and_removed_counts() {
    let big = "x".repeat(2000);
    let add_and_remove = |path: &'static str| {
        let big = big.clone();
        move |repo: &Repo| {
            repo.commit(&[(path, &big)]);
            repo.commit(&[(path, "small")])
        }
    };
    let world = World::with_config("size: { limit: 1 kB }");
    world
        .run(&world.pull_request(add_and_remove("api/big")))
        .exits(0);

    let world = World::with_config("size: { limit: 1 kB, history: true, allow: 'docs/**' }");
    world
        .run(&world.pull_request(add_and_remove("docs/big")))
        .exits(0);
    let step = world.pull_request(add_and_remove("api/big"));
    let found = format!(
        "api/big has 2000 bytes in commit {:.10}",
        world.origin.id("topic~")
    );
    for workspace in [
        world.origin.no_checkout(),
        world.origin.checkout(sha_of(&step)),
    ] {
        step.run(&workspace).exits(1).says(&found);
    }
    world
        .origin
        .cli(&["plan", "--head", "topic"])
        .exits(1)
        .says(&found);
}

#[test]
fn with_history_what_the_base_already_holds_does_not_count() {
    let big = "x".repeat(2000);
    let world = World::with_config("size: { limit: 1 kB, history: true }");
    let fork_point = world.origin.commit(&[("api/big", &big)]);
    world.origin.commit(&[("web/big", &big.replace('x', "y"))]);
    world.origin.branch("side", "main");
    world.origin.git(&["checkout", "-q", "main"]);
    world.origin.commit(&[("web/big", "small")]);
    let step = world.pull_request(|repo| {
        repo.git(&["reset", "-q", "--hard", &fork_point]);
        repo.commit(&[("api/big", "small")]);
        repo.git(&["merge", "-q", "--no-edit", "side"]);
        repo.commit(&[("api/big", &big)])
    });
    world.run(&step).exits(0);
}

#[test]
fn a_package_graph_that_cannot_be_read_does_not_excuse_a_size() {
    let world = World::with(&[("api/Cargo.toml", "[package]\nname = 'api'")]);
    let step = adding(&world, "api/big", MIB + 1).input("filters", "crates: [cargo: api]");
    world.server.state().faults = [None, Some(Fault::Status(403, String::new()))].into();
    let outcome = world.run(&step).exits(1).says("api/big has");
    assert_eq!(outcome.json()["reason"], "no-diff");
}
