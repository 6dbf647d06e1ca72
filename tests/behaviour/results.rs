//! The verdict of `results`.

use serde_json::{Value, json};

use crate::*;

/// A JUnit report of the suite `S`. Each case is `name`, `name:fails with this` or `name:skip`.
pub fn junit(cases: &[&str]) -> String {
    let case = |case: &&str| match case.split_once(':') {
        None => format!("<testcase name='{case}'/>"),
        Some((name, "skip")) => format!("<testcase name='{name}'><skipped/></testcase>"),
        Some((name, text)) => format!(
            "<testcase name='{name}'><failure message='assertion failed, as shown below'>{text}</failure></testcase>"
        ),
    };
    format!(
        "<testsuite name='S'>{}</testsuite>",
        cases.iter().map(case).collect::<String>()
    )
}

/// Status JSON of the class `S`. Each row is `name STATUS`, then perhaps its parameters.
pub fn statuses(rows: &[&str]) -> String {
    let row = |row: &&str| {
        let mut words = row.splitn(3, ' ');
        json!({ "class": "S", "name": words.next(), "status": words.next(), "parameters": words.next() })
    };
    json!({ "version": 2, "tests": rows.iter().map(row).collect::<Value>() }).to_string()
}

pub fn with_files(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new().no_checkout();
    files
        .iter()
        .for_each(|(path, contents)| repo.write(path, contents));
    repo
}

pub fn results(repo: &Repo, arguments: &str) -> Outcome {
    repo.cli(
        &["results"]
            .into_iter()
            .chain(arguments.split(' '))
            .collect::<Vec<_>>(),
    )
}

/// The exit status, then each finding as `kind test`.
pub fn verdict(repo: &Repo, arguments: &str) -> String {
    let outcome = results(repo, &format!("{arguments} --json"));
    let finding = |finding: &Value| {
        format!(
            "{} {}",
            finding["kind"].as_str().unwrap(),
            finding["id"].as_str().unwrap().trim_start_matches("S#")
        )
    };
    let findings: Vec<String> = outcome.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(finding)
        .collect();
    format!("{}: {}", outcome.code, findings.join(", "))
}

#[test]
fn against_known_failures() {
    for (cases, known, expected) in [
        (&["a", "b:no"][..], "S#b", "0: known_failures b"),
        (
            &["a:no", "b:no"],
            "S#b",
            "1: new_failures a, known_failures b",
        ),
        (&["a", "b"], "S#b", "1: now_passing b"),
        (&["a", "b:skip"], "S#b\nS#gone", "0: stale gone"),
        (
            &["a:no"],
            "# nothing is known to fail\n",
            "1: new_failures a",
        ),
        (&["a:no"], "", "1: new_failures a"),
        (
            &["a#1:no", "b&#10;c :no"],
            "\u{feff}  S#a#1 \r\n\r\n  # note\r\nS#b c\r\nS#a#1",
            "0: known_failures a#1, known_failures b\nc ",
        ),
    ] {
        let repo = with_files(&[("r.xml", &junit(cases)), ("known", known)]);
        assert_eq!(
            verdict(&repo, "--reports r.xml --known-failures known"),
            expected
        );
    }
    let repo = with_files(&[("r.xml", &junit(&["a", "b:no"]))]);
    assert_eq!(verdict(&repo, "--reports r.xml"), "1: new_failures b");
    results(&repo, "--reports r.xml --known-failures known")
        .exits(2)
        .says("do not exist");
}

#[test]
fn against_the_base_revision() {
    for (before, after, expected) in [
        ("a NATIVE", "a NATIVE", "0: "),
        ("a NATIVE", "a OK_SLOW", "1: lost_protection a"),
        ("a NATIVE", "a SKIPPED", "1: lost_protection a"),
        ("a NATIVE", "b NATIVE", "1: lost_protection a, changed b"),
        ("a OK_SLOW", "a FAILED", "1: new_failures a"),
        ("a SKIPPED", "a FAILED", "1: new_failures a"),
        ("a OK_SLOW", "b FAILED", "1: new_failures b, changed a"),
        ("a FAILED", "a FAILED", "0: known_failures a"),
        ("a FAILED", "a OK_SLOW", "0: improved a"),
        ("a OK_SLOW", "a NATIVE", "0: improved a"),
        ("a OK_SLOW x=1", "a NATIVE x=2", "0: changed a"),
        ("a OK_SLOW", "a SKIPPED", "0: changed a"),
        ("a NATIVE x=1", "a NATIVE x=2", "0: changed a"),
        ("a SKIPPED x=1", "a SKIPPED x=2", "0: "),
        (
            "a NATIVE localhost:1 01234567-89ab-cdef-0123-456789abcdef",
            "a NATIVE localhost:22 ffffffff-89ab-cdef-0123-456789abcdef",
            "0: ",
        ),
    ] {
        let repo = with_files(&[
            ("base", &statuses(&[before, "z PASSED"])),
            ("head", &statuses(&[after, "z PASSED"])),
        ]);
        assert_eq!(
            verdict(
                &repo,
                "--reports head --base-reports base --passing OK_* --protected NAT*"
            ),
            expected,
            "{before} to {after}"
        );
    }
    let repo = with_files(&[
        ("base", &junit(&["a", "b"])),
        ("head", &junit(&["a:skip", "b"])),
    ]);
    assert_eq!(
        verdict(&repo, "--reports head --base-reports base"),
        "0: changed a"
    );
    assert_eq!(
        verdict(
            &repo,
            "--reports head --base-reports base --protected passed"
        ),
        "1: lost_protection a"
    );
}

#[test]
fn a_failure_is_the_changes_own_only_if_its_control_passed() {
    for (control, expected) in [
        ("a PASSED x=1", "0: known_failures a"),
        ("b PASSED x=1", "1: control_missing a"),
        ("a SKIPPED x=1", "1: control_skipped a"),
        ("a FAILED x=1", "1: control_failed a"),
        ("a PASSED x=2", "1: control_mismatch a"),
    ] {
        let repo = with_files(&[
            ("head", &statuses(&["a FAILED x=1", "z PASSED"])),
            ("control", &statuses(&[control])),
        ]);
        assert_eq!(
            verdict(
                &repo,
                "--reports head --base-reports head --control-reports control"
            ),
            expected
        );
    }
    let repo = with_files(&[
        ("good", &junit(&["a", "b"])),
        (
            "bad",
            &junit(&["a:Connection refused", "b:disk on fire", "z"]),
        ),
        ("errors", "on fire"),
    ]);
    assert_eq!(
        verdict(&repo, "--reports good --control-reports none/*"),
        "0: "
    );
    assert_eq!(
        verdict(&repo, "--reports bad --control-reports none/*"),
        "1: control_missing a, control_missing b"
    );
    assert_eq!(
        verdict(&repo, "--reports bad --control-reports good"),
        "1: new_failures b, infrastructure a"
    );
    let own_list =
        "--reports bad --base-reports bad --control-reports good --infrastructure-errors errors";
    assert_eq!(
        verdict(&repo, own_list),
        "1: infrastructure b, known_failures a"
    );
}

#[test]
fn flaky_tests_and_errors_are_reported_and_never_gate() {
    let repo = with_files(&[
        (
            "r.xml",
            &junit(&[
                "a(1):no",
                "a(2)",
                "b*:no",
                "c:x &lt;timed&#32;out&gt; y",
                "d",
            ]),
        ),
        ("known", "S#d"),
        ("list.txt", "# comment\n[R-T]*#b*\n?#d\ns#c\nS#a*"),
        ("list.csv", "# comment\rclass,method,\r\n S , a ,\r\n"),
        ("errors", "# comment\n\nx{y\n\\<timed {,2}out\\> y\\Z"),
    ]);
    let base = "--reports r.xml --known-failures known";
    assert_eq!(
        verdict(&repo, &format!("{base} --flaky list.txt")),
        "1: new_failures a(1), new_failures c, flaky b*, flaky d"
    );
    assert_eq!(
        verdict(
            &repo,
            &format!("{base} --flaky list.txt list.csv --flaky-errors errors")
        ),
        "0: flaky a(1), flaky b*, flaky c, flaky d"
    );
    results(&repo, &format!("{base} --flaky none.txt")).exits(1);

    repo.write("head", statuses(&["a COVERAGE_ERROR", "z PASSED"]));
    repo.write("base", statuses(&["a PASSED", "z PASSED"]));
    assert_eq!(
        verdict(
            &repo,
            "--reports head --base-reports base --protected PASSED --flaky list.csv"
        ),
        "0: flaky a"
    );
}

#[test]
fn a_flaky_glob_matches_whatever_literals_it_has() {
    let globs = [
        "*",
        "org.*Suite",
        "org.a?.*",
        "[!x]rg*",
        "**/org.ab.Suite",
        "*.[a-b]b.Suit[e]",
        "org.ab.Suite",
    ];
    let misses = ["org.*Suit", "*Suite*org*", "?", "[!o]rg*", "org.ab", "ORG*"];
    let report = "<testsuite name='org.ab.Suite'><testcase name='z'/><testcase name='a'><failure/></testcase></testsuite>";
    let list = |globs: &[&str]| globs.join("#a\n") + "#a\n*#other";
    let repo = with_files(&[("r.xml", report), ("misses", &list(&misses))]);
    results(&repo, "--reports r.xml --flaky misses").exits(1);
    for glob in globs {
        repo.write("hit", list(&[glob]));
        results(&repo, "--reports r.xml --flaky misses hit").exits(0);
    }
}

#[test]
fn a_bad_list_is_refused_at_its_line() {
    let mut messages = String::new();
    for (flag, name, contents) in [
        ("--flaky", "a.csv", "class,method\nS,a\nS,a"),
        ("--flaky", "a.csv", "class,method\nS"),
        ("--flaky", "a.csv", "class;method\nS;a"),
        ("--flaky", "a", "S#a\n[z-a]#b"),
        ("--flaky-errors", "a", "ok\n(?<=x)y"),
        ("--flaky-errors", "a", "ok\nx|"),
    ] {
        let repo = with_files(&[("r.xml", &junit(&["a"])), (name, contents)]);
        messages += &results(&repo, &format!("--reports r.xml {flag} {name}"))
            .exits(2)
            .stderr;
    }
    insta::assert_snapshot!(messages);
}

#[test]
fn the_report_puts_what_is_red_first() {
    let repo = with_files(&[
        (
            "base",
            &junit(&["breaks", "mended:no", "gone", "old:no", "shaky", "fixed"]),
        ),
        (
            "head",
            &junit(&[
                "breaks:no",
                "mended",
                "old:no",
                "shaky:no",
                "fixed",
                "full:no space",
            ]),
        ),
        ("known", "S#fixed\nS#absent"),
        ("flaky", "S#shaky"),
        ("errors", "no space"),
    ]);
    let lists = "--known-failures known --flaky flaky --infrastructure-errors errors";
    let outcome = results(
        &repo,
        &format!("--reports head --base-reports base {lists}"),
    );
    insta::assert_snapshot!(outcome.exits(1).stdout);
}

#[test]
fn a_set_up_that_gates_less_than_it_seems_to_gets_a_warning() {
    let repo = with_files(&[("r.xml", &junit(&["a", "b:no"]))]);
    let arguments =
        "--reports r.xml --base-reports r.xml --protected PASSED_NATVE --flaky none.txt";
    insta::assert_snapshot!(results(&repo, arguments).stderr);
}

#[test]
fn the_csv_has_the_changes_and_no_formulas() {
    let repo = with_files(&[
        ("base", &statuses(&["a PASSED", "b FAILED"])),
        (
            "head",
            &statuses(&["a FAILED", "b FAILED", "=1+1,\" PASSED @x"]),
        ),
    ]);
    let header = "reason,red,class,test,before,after,parameters_before,parameters_after,failure\n";
    results(&repo, "--reports head --base-reports base --csv out/c.csv").exits(1);
    assert_eq!(
        repo.read("out/c.csv"),
        format!(
            "{header}new_failures,true,S,a,PASSED,FAILED,,,\nchanged,false,S,\"'=1+1,\"\"\",NEW,PASSED,,'@x,\n"
        )
    );
    results(&repo, "--reports base --base-reports base --csv out/c.csv").exits(0);
    assert_eq!(repo.read("out/c.csv"), header);
}

#[test]
fn in_the_action_advice_comes_first_and_counts_are_outputs() {
    let repo = with_files(&[
        ("t/0/r.xml", &junit(&["a", "##[add-mask]&lt;b>:no"])),
        ("t/1/r.xml", &junit(&["c:skip"])),
        ("known", "S#a"),
    ]);
    let step = Step::command("results")
        .input("reports", "t/0*/*.xml\n t/1*/*.xml\n")
        .input("shards", "2")
        .input("known-failures", "known");
    let enforce = step
        .clone()
        .input("write-baseline", "false")
        .input("retries", "false");
    let outcome = enforce.run(&repo).exits(1);
    insta::assert_snapshot!(format!("{}\n{}", outcome.stdout, outcome.summary));
    assert!(!outcome.stdout.contains("##[") && !outcome.summary.contains("<b>"));
    let outputs = [
        "green",
        "tests",
        "passed",
        "failed",
        "skipped",
        "new_failures",
        "now_passing",
        "flaky",
    ]
    .map(|name| outcome.output(name));
    assert_eq!(outputs, ["false", "3", "1", "1", "1", "1", "1", "0"]);

    let refused = step.clone().input("shards", "many").run(&repo).exits(2);
    assert!(refused.says("--shards").outputs.is_empty());
    step.clone().input("min-tests", "3").run(&repo).exits(2);
    step.clone().input("exit-code", "-9").run(&repo).exits(2);
    step.clone()
        .input("write-baseline", "true")
        .run(&repo)
        .exits(0);
    assert_eq!(step.run(&repo).exits(0).output("known_failures"), "1");
}
