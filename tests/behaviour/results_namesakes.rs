//! Tests that share a class and a name, and tests that move.

use proptest::prelude::*;

use crate::{results::*, *};

/// A report with a suite for each word, holding the test `C#t`. `A+` passes in the suite `A`, `A-` fails, and
/// `A+-` has a case of each. Another test always passes.
fn suites(words: &str) -> String {
    let mut xml = "<testsuites><testcase classname='C' name='other'/>".to_owned();
    for word in words.split_whitespace() {
        let name = word.trim_end_matches(['+', '-']);
        xml += &format!("<testsuite name='{name}'>");
        for outcome in word[name.len()..].chars() {
            let child = if outcome == '-' { "<failure/>" } else { "" };
            xml += &format!("<testcase classname='C' name='t'>{child}</testcase>");
        }
        xml += "</testsuite>";
    }
    xml + "</testsuites>"
}

/// Writes a run into a directory, with a new report after each `|`.
fn write_run(repo: &Repo, directory: &str, reports: &str) {
    for (index, words) in reports.split('|').enumerate() {
        repo.write(format!("{directory}/{index}/r.xml"), suites(words));
    }
}

/// The suites in which the test is a new failure.
fn newly_failing(repo: &Repo, arguments: &str) -> String {
    let document = results(repo, &format!("{arguments} --json")).json();
    let findings = document["findings"].as_array().unwrap().iter();
    let new = findings.filter(|finding| finding["kind"] == "new_failures");
    let suites: Vec<&str> = new
        .map(|finding| finding["suite"].as_str().unwrap())
        .collect();
    suites.join(" ")
}

#[test]
fn one_tests_failure_never_excuses_anothers() {
    for (before, after, expected) in [
        ("A- B+", "A- B+", ""),
        ("A- B+", "A- B-", "B"),
        ("A- B+", "A+ B-", "B"),
        ("A- B+", "B-", "B"),
        ("A-", "A- B-", "B"),
        ("A-", "A+ B-", "B"),
        ("A-", "A- B+", ""),
        ("A-", "B- D-", "B D"),
        ("A- B+", "D- E+", "D"),
        // Reports and shards are no part of what a test is.
        ("A- | B+", "B+ | A-", ""),
        ("A- B+", "B+ | | A-", ""),
        ("A-", "A- | A-", ""),
        // A test with no namesake may move, and a suite's name may hold the time.
        ("A-", "B-", ""),
        ("A-20250101000000- B+", "A-20260202111111- B+", ""),
        // Cases that nothing tells apart are counted.
        ("A-+", "A+-", ""),
        ("A-+", "A--", "A"),
        ("A-", "A--", "A"),
        ("A- A+", "A- A-", "A"),
        ("A- | A+", "A- | A-", "A"),
        ("A- | A- | A+", "A+--", ""),
    ] {
        let repo = with_files(&[]);
        write_run(&repo, "base", before);
        write_run(&repo, "head", after);
        results(&repo, "--reports base --write-baseline known").exits(0);
        for comparison in ["--base-reports base", "--known-failures known"] {
            let found = newly_failing(&repo, &format!("--reports head {comparison}"));
            assert_eq!(found, expected, "{before} to {after}, with {comparison}");
        }
    }
}

#[test]
fn a_retry_is_in_the_same_suite_and_any_report() {
    for (reports, expected) in [
        ("A-+", ""),
        ("A- | A+", ""),
        ("A- B+", "A"),
        ("A- A+", "A"),
        ("A-+ A-+", ""),
        ("A- A-+", "A"),
        ("A- | B+", "A"),
        ("A- B- | B+", "A"),
    ] {
        let repo = with_files(&[]);
        write_run(&repo, "head", reports);
        assert_eq!(
            newly_failing(&repo, "--reports head --retries"),
            expected,
            "{reports}"
        );
    }
}

#[test]
fn a_control_is_of_the_same_suite() {
    let repo = with_files(&[]);
    write_run(&repo, "head", "A- B+");
    write_run(&repo, "right", "A+");
    write_run(&repo, "wrong", "B+");
    let with = |control| {
        verdict(
            &repo,
            &format!("--reports head --control-reports {control}"),
        )
    };
    assert_eq!(with("right"), "1: new_failures C#t");
    assert_eq!(with("wrong"), "1: control_missing C#t");
}

#[test]
fn outer_suites_and_source_files_tell_tests_apart() {
    let failure = "<testcase name='t'><failure/></testcase>";
    for (xml, expected) in [
        (
            format!(
                "<testsuite name='chrome'><testsuite name='S'>{failure}</testsuite></testsuite>"
            ),
            "chrome > S",
        ),
        (
            format!("<testsuite name='S' file='a.js'>{failure}</testsuite>"),
            "S > a.js",
        ),
        (
            "<testsuite name='S'><testcase name='t' file='a.py'><error/></testcase></testsuite>"
                .to_owned(),
            "S > a.py",
        ),
    ] {
        let repo = with_files(&[("1.xml", &xml), ("2.xml", &junit(&["t"]))]);
        assert_eq!(newly_failing(&repo, "--reports *.xml --retries"), expected);
    }
}

#[test]
fn people_are_told_which_suite_is_meant() {
    let repo = with_files(&[]);
    write_run(&repo, "base", "A- B+");
    write_run(&repo, "head", "A+ B-");
    results(&repo, "--reports base --write-baseline known").exits(0);
    let outcome = results(&repo, "--reports head --known-failures known --csv csv").exits(1);
    insta::assert_snapshot!([repo.read("known"), outcome.stdout, repo.read("csv")].join("\n"));
}

fn any_run() -> impl Strategy<Value = String> {
    const WORDS: &[&str] = &["A+", "A-", "B+", "B-", "C+", "C-", "A--", "|"];
    prop::collection::vec(prop::sample::select(WORDS), 0..5).prop_map(|words| words.join(" "))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_rewritten_baseline_is_green_stable_and_hides_no_namesake(first in any_run(), second in any_run()) {
        let repo = with_files(&[]);
        write_run(&repo, "first", &first);
        write_run(&repo, "second", &second);
        results(&repo, "--reports first --write-baseline known").exits(0);
        results(&repo, "--reports second --write-baseline known").exits(0);
        let written = repo.read("known");
        results(&repo, "--reports second --known-failures known").exits(0);
        results(&repo, "--reports second --write-baseline known").exits(0);
        prop_assert_eq!(&repo.read("known"), &written);

        if second.contains('+') {
            write_run(&repo, "worse", &second.replacen('+', "-", 1));
            results(&repo, "--reports worse --known-failures known").exits(1);
        }
    }
}
