//! A token with only `pull-requests: read` gets the pull request's files from the API.

use serde_json::{Value, json};

use crate::*;

/// Runs a step that git refuses. The API gives these pages of files, and then the pull request with `edit` made.
fn refused(pages: &[Vec<Value>], edit: impl FnOnce(&mut Value)) -> Outcome {
    let world = World::new();
    let step = world.filtered(world.pull_request(|repo| repo.touch(&["api/b"])));
    let mut pull = step.payload["pull_request"].clone();
    pull["changed_files"] = pages.concat().len().into();
    edit(&mut pull);

    let answers = pages.iter().map(|page| json!(page)).chain([pull]);
    let faults = answers.map(|answer| Fault::Body(answer.to_string().into_bytes()));
    let refusal = Fault::Status(403, String::new());
    world.server.state().faults = [refusal].into_iter().chain(faults).map(Some).collect();
    let filters = "api: 'api/**'\ngone: [deleted: '**']\nlib: 'vendor/lib/src/**'\ndocs: 'docs/**'";
    world
        .run(&step.input("filters", filters).input("token", "t"))
        .exits(0)
}

fn modified(numbers: std::ops::Range<usize>) -> Vec<Value> {
    numbers
        .map(|number| json!({ "filename": format!("api/{number}"), "status": "modified" }))
        .collect()
}

#[test]
fn a_whole_list_is_used_and_the_warning_names_the_permission() {
    let last = vec![
        json!({ "filename": "api/new", "status": "renamed", "previous_filename": "web/old" }),
        json!({ "filename": "vendor/lib", "status": "modified", "patch": "@@ -1 +1 @@\n-Subproject commit 1\n+Subproject commit 2" }),
    ];
    let outcome = refused(&[modified(0..100), last], |_| {})
        .says("::warning::The file-size check was skipped: the token lacks `contents: read`");
    assert_eq!(outcome.filters(), "api gone lib");
    assert_eq!(
        [outcome.output("api_count"), outcome.output("gone_count")],
        ["101", "1"]
    );
}

#[test]
fn a_list_that_is_not_provably_whole_and_of_this_head_is_no_diff() {
    let one = [modified(0..1)];
    let at_the_cap: Vec<_> = (0..30)
        .map(|page| modified(page * 100..(page + 1) * 100))
        .collect();
    for outcome in [
        refused(&one, |pull| pull["changed_files"] = 2.into()),
        refused(&one, |pull| pull["changed_files"] = Value::Null),
        refused(&one, |pull| pull["head"]["sha"] = "1".repeat(40).into()),
        refused(&one, |pull| pull["base"]["ref"] = "other".into()),
        refused(&[modified(0..100), modified(99..101)], |_| {}),
        refused(
            &[vec![json!({ "filename": "a", "status": "renamed" })]],
            |_| {},
        ),
        refused(&at_the_cap, |_| {}),
    ] {
        assert_eq!(outcome.says("::warning::There is no diff").filters(), "all");
    }
}
