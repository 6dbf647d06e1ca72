//! `hashes`: cache keys that need no checkout.

use crate::*;

fn hash_after(world: &World, change: impl FnOnce(&Repo) -> String) -> String {
    let outcome = world.run(&world.pull_request(change)).exits(0);
    assert_eq!(outcome.json()["hashes"]["api"], outcome.output("api_hash"));
    outcome.output("api_hash").to_owned()
}

#[test]
fn a_hash_follows_the_path_mode_and_contents_of_the_filters_files() {
    let world = World::with_config("hashes: [api]");
    let plain = hash_after(&world, |repo| repo.touch(&["docs/a"]));
    // Caches outlive releases, so the digest of the same files must not change.
    assert_eq!(plain, "74ac0c72f359f54584fbc502f1e329c3");
    assert_eq!(hash_after(&world, |repo| repo.touch(&["web/b"])), plain);

    let after_git = |arguments: &[&str]| {
        hash_after(&world, |repo| {
            repo.git(arguments);
            let commit = repo.commit_index();
            repo.git(&["checkout", "."]);
            commit
        })
    };
    let mut others = vec![
        plain,
        hash_after(&world, |repo| repo.touch(&["api/a"])),
        hash_after(&world, |repo| repo.touch(&["api/b"])),
        after_git(&["mv", "api/a", "api/moved"]),
        after_git(&["update-index", "--chmod=+x", "api/a"]),
    ];
    others.sort();
    others.dedup();
    assert_eq!(others.len(), 5);
}

#[test]
fn the_input_the_command_line_and_the_working_tree_agree() {
    let world = World::with_config("hashes: api");
    let push = world.push(&["api/b"]);
    let outcome = world
        .run(&push.clone().input("hashes", "api\r\n\n  web\n"))
        .exits(0);
    assert!(outcome.outputs.contains_key("web_hash") && !outcome.outputs.contains_key("docs_hash"));
    let local = |arguments: &[&str]| {
        world
            .origin
            .cli(&[&["plan", "--json"], arguments].concat())
            .json()["hashes"]["api"]
            .clone()
    };
    assert_eq!(local(&["--head", "HEAD"]), outcome.output("api_hash"));

    world.origin.write("api/new", "not yet added");
    let uncommitted = local(&[]);
    assert_ne!(uncommitted, outcome.output("api_hash"));
    world.origin.commit(&[]);
    assert_eq!(local(&["--head", "HEAD"]), uncommitted);

    world
        .run(&push.input("hashes", "apj"))
        .exits(2)
        .says("did you mean `api`?");
}

#[test]
fn a_row_has_the_hash_of_its_own_values_and_the_shared_files() {
    let config = "filters: { apps: ['apps/<app>/**', base.txt] }
hashes: [apps]
jobs: { build: { each: apps, if: true }, all: { each: apps, if: true, batches: 1 } }";
    let repo = Repo::with(&[
        (CONFIG, config),
        ("apps/a/x", ""),
        ("apps/b/x", ""),
        ("base.txt", ""),
    ]);
    let hashes = || {
        let matrix = &repo.plan("", &[]).json()["matrix"];
        [("build", 0), ("build", 1), ("all", 0)].map(|(job, row)| {
            matrix[job]["include"][row]["hash"]
                .as_str()
                .unwrap()
                .to_owned()
        })
    };
    for (path, expected) in [
        ("apps/a/x", [true, false, true]),
        ("base.txt", [true, true, true]),
        ("other", [false, false, false]),
    ] {
        let before = hashes();
        repo.touch(&[path]);
        let after = hashes();
        assert_eq!(
            [0, 1, 2].map(|row| before[row] != after[row]),
            expected,
            "{path}"
        );
    }
}
