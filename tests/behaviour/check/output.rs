//! How findings are shown.

use super::*;

const TWO_FAULTS: Edits = &[
    Replace(".run.test", ".run.tests"),
    Replace("'web/**'", "['web/**', 'ui/**']"),
];

#[test]
fn a_terminal_gets_snippets_with_the_errors_last() {
    let outcome = edited(TWO_FAULTS).cli(&["check"]).exits(1);
    insta::assert_snapshot!(outcome.stderr + &outcome.stdout);
}

#[test]
fn a_byte_order_mark_and_crlf_change_no_finding() {
    let repo = edited(TWO_FAULTS);
    let clean = repo.cli(&["check", "--json"]).stdout;
    repo.write(
        WORKFLOW,
        format!("\u{feff}{}", repo.read(WORKFLOW).replace('\n', "\r\n")),
    );
    assert_eq!(repo.cli(&["check", "--json"]).stdout, clean);
}

#[test]
fn json_has_each_finding_and_the_counts() {
    insta::assert_snapshot!(edited(TWO_FAULTS).cli(&["check", "--json"]).exits(1).stdout);
}

#[test]
fn a_runner_gets_annotations_and_a_summary_with_no_checkout() {
    let files = files(TWO_FAULTS);
    let world = World::with(&Vec::from_iter(
        files.iter().map(|(path, text)| (&path[..], &text[..])),
    ));
    let step = world.configured(Step::manual("main", &world.start));
    let step = step.input("command", "check");
    let of_config = world.run(&step).exits(1);
    let of_filters = world.run(&step.input("filters", "a: 'gone/**'")).exits(0);
    insta::assert_snapshot!([of_config.stdout, of_config.summary, of_filters.stdout].join("\n"));
}

#[test]
fn the_manual_lists_exactly_the_checks_that_there_are() {
    let ids_between = |text: &str, start: &str, end: &str| -> Vec<String> {
        let pieces = text.split(start).skip(1);
        pieces
            .map(|piece| piece.split(end).next().unwrap().to_owned())
            .collect()
    };
    assert_eq!(
        ids_between(&project_file("docs/checks.md"), "### `", "`"),
        ids_between(&project_file("src/check/mod.rs"), "    (\"", "\"")
    );
}
