//! What the command line takes the event to be.

use crate::*;

const GUARDS: &str = "routes: [{ paths: '**', run: [] }]
jobs:
  labelled: contains(github.event.pull_request.labels.*.name, 'slow tests')
  draft: github.event.pull_request.draft
  upstream: github.repository == 'org/repo' && github.event.pull_request.head.repo.full_name == github.repository
";

#[test]
fn flags_set_labels_drafts_and_the_repository() {
    let repo = Repo::with(&[(CONFIG, GUARDS)]);
    repo.touch(&["a"]);
    for (flags, job) in [
        (
            &["--label", "other", "--label", "slow tests"][..],
            "labelled",
        ),
        (&["--draft"], "draft"),
        (&["--repository", "org/repo"], "upstream"),
    ] {
        assert_eq!(repo.plan("a", flags).jobs(), job);
        assert_eq!(
            repo.cli(&[&["replay", "--json"], flags].concat()).json()["runs"][job],
            2
        );
    }
    repo.plan("a", &["--draft", "--event", "push"]).exits(2);
    repo.plan("a", &["--repository", "repo"]).exits(2);
}

#[test]
fn the_repository_is_the_remotes_and_its_absence_is_not_silent() {
    let repo = Repo::with(&[(CONFIG, GUARDS)]);
    insta::assert_snapshot!(repo.cli(&["replay"]).stderr);
    repo.git(&["remote", "add", "origin", "git@example.com:fork/repo.git"]);
    assert_eq!(repo.plan("a", &[]).jobs(), "");
    repo.git(&["remote", "add", "upstream", "https://example.com/org/repo"]);
    let outcome = repo.plan("a", &[]);
    assert_eq!(
        (outcome.jobs().as_str(), outcome.stderr.as_str()),
        ("upstream", "")
    );
}

#[test]
fn a_push_starts_at_the_upstream_or_else_at_the_parent() {
    let world = World::with_config("");
    let repo = &world.origin;
    let push = |flags: &[&str]| {
        repo.cli(&[&["plan", "--json", "--event", "push"], flags].concat())
            .filters()
    };
    repo.touch(&["api/b"]);
    repo.touch(&["web/b"]);
    assert_eq!(push(&["--head", "HEAD"]), "web");

    repo.git(&["update-ref", "refs/remotes/origin/main", &world.start]);
    assert_eq!(push(&["--head", "HEAD"]), "api web");
    repo.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    assert_eq!([push(&["--head", "HEAD"]), push(&[])], ["web", "web"]);
    repo.write("docs/a", "edited");
    assert_eq!(push(&[]), "docs");
}

#[test]
fn a_replay_of_hundreds_of_rows_fits_a_screen() {
    let repo = Repo::new();
    for module in 0..300 {
        repo.write(format!("modules/m{module:03}/a"), "");
    }
    let config = "filters: { m: 'modules/<m>/**' }\njobs: { lint: { each: m, batches: 2 }, test: { each: m, batches: 8 } }";
    repo.commit(&[(CONFIG, config)]);
    repo.touch(&["modules/m299/a", "modules/m007/a"]);
    repo.touch(&["modules/m299/a"]);
    insta::assert_snapshot!(repo.cli(&["replay"]).exits(0).stdout);
    assert_eq!(
        repo.cli(&["replay", "--json"]).json()["runs"]
            .as_object()
            .unwrap()
            .len(),
        602
    );
}

#[test]
fn a_failing_test_says_how_to_give_it_a_repository() {
    let check = |more: &str| {
        configured(&format!(
            "{GUARDS}tests: [{{ changed: a, run: upstream {more} }}]"
        ))
        .cli(&["check"])
    };
    check("")
        .exits(1)
        .says("`github: { repository: OWNER/NAME }`");
    assert!(
        !check(", github: { repository: a/b }")
            .exits(1)
            .stderr
            .contains("OWNER/NAME")
    );
}
