//! `--write-baseline`.

use std::os::unix::fs::PermissionsExt;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{results::*, *};

#[test]
fn it_keeps_comments_and_order_and_leaves_flaky_tests_out() {
    let old = "# header\r\nS#z\r\n\r\n# why\r\nS#fixed\r\n  S#skipped\r\nS#gone\r\nS#z\r\nS#noisy";
    let report = junit(&[
        "z:no",
        "fixed",
        "skipped:skip",
        "noisy:timeout",
        "c:no",
        "b:no",
        "by-name:no",
        "by-error:timeout",
    ]);
    let repo = with_files(&[
        ("r.xml", &report),
        ("real", old),
        ("flaky", "*#by-name"),
        ("errors", "timeout"),
    ]);
    std::fs::set_permissions(repo.path.join("real"), PermissionsExt::from_mode(0o664)).unwrap();
    std::os::unix::fs::symlink("real", repo.path.join("known")).unwrap();
    let enforce = "--reports r.xml --known-failures known --flaky flaky --flaky-errors errors";

    results(&repo, &format!("{enforce} --write-baseline copy"))
        .exits(0)
        .says("2 tests added, 3 removed");
    assert_eq!(repo.read("real"), old);
    results(&repo, &format!("{enforce} --write-baseline")).exits(0);
    assert_eq!(
        repo.read("real"),
        "# header\r\nS#z\r\n\r\n# why\r\n  S#skipped\r\nS#noisy\r\nS#b\r\nS#c\r\n"
    );
    assert_eq!(repo.read("copy"), repo.read("real"));
    assert_eq!(
        repo.path
            .join("real")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o664
    );
    results(&repo, enforce).exits(0);
}

#[test]
fn it_never_writes_from_partial_or_doubtful_data() {
    let repo = with_files(&[
        ("s/0/r.xml", &junit(&["a:no"])),
        ("cut.xml", "<testsuite>"),
        ("skip.xml", &junit(&["a:skip"])),
        ("known", "S#old"),
    ]);
    for (arguments, code) in [
        ("s --shards 2", 2),
        ("s cut.xml", 2),
        ("none/*", 2),
        ("s --exit-code 137", 2),
        ("skip.xml", 1),
        ("s --control-reports skip.xml", 1),
    ] {
        results(
            &repo,
            &format!("--known-failures known --write-baseline --reports {arguments}"),
        )
        .exits(code);
        assert_eq!(repo.read("known"), "S#old");
    }
    results(&repo, "--reports s --write-baseline")
        .exits(2)
        .says("no file to write");
}

#[test]
fn an_abort_does_not_drop_the_tests_that_it_kept_from_running() {
    let repo = with_files(&[
        ("a.xml", &junit(&["a"])),
        ("b.xml", "<testsuite name='T' errors='1'/>"),
        ("known", "T#x\nS#a\n"),
        ("errors", "failure"),
    ]);
    results(
        &repo,
        "--reports *.xml --known-failures known --flaky-errors errors --write-baseline",
    )
    .exits(0);
    assert_eq!(repo.read("known"), "T#x\nT#<suite aborted>\n");
}

/// What 1.0.0's `--write-baseline` made of `OLD_REPORT`, byte for byte.
const OLD_BASELINE: &str = r##"# Tests that are known to fail, one `suite#test` a line. `ci-router results --write-baseline` updates this.
Both#fail
Each#row
One#fails
SetUp#<suite aborted>
"a#b"#"two\nlines"
"##;

const OLD_REPORT: &str = "<testsuites>
    <testsuite name='a.test.js'>
      <testcase classname='Both' name='fail'><failure/></testcase>
      <testcase classname='One' name='fails'><failure/></testcase>
      <testcase classname='Each' name='row'><failure/></testcase>
      <testcase classname='Each' name='row'><failure/></testcase>
      <testcase classname='a#b' name='two&#10;lines'><failure/></testcase>
    </testsuite>
    <testsuite name='b.test.js'>
      <testcase classname='Both' name='fail'><failure/></testcase>
      <testcase classname='One' name='fails'/>
    </testsuite>
    <testsuite name='SetUp' errors='1'/>
  </testsuites>";

#[test]
fn a_baseline_of_version_1_0_loads_unchanged_and_can_be_made_exact() {
    let repo = with_files(&[("r.xml", OLD_REPORT), ("known", OLD_BASELINE)]);
    let enforce = "--reports r.xml --known-failures known";
    let counts = results(&repo, &format!("{enforce} --json")).exits(0).json();
    assert_eq!([&counts["known_failures"], &counts["stale"]], [6, 0]);
    let warning = results(&repo, enforce).exits(0).stderr;
    assert_eq!(repo.read("known"), OLD_BASELINE);

    results(&repo, &format!("{enforce} --write-baseline")).exits(0);
    assert_eq!(results(&repo, enforce).exits(0).stderr, "");
    insta::assert_snapshot!(format!("{warning}\n{}", repo.read("known")));
}

fn name() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "a", "b", " ", "\t", "\n", "\r", "#", "\"", "\\", "\"#\"", "\u{feff}", "\u{a0}", "\u{85}",
        "\u{2028}", "\0", "é", "*",
    ];
    prop::collection::vec(prop::sample::select(PIECES), 0..4).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn any_name_survives_a_round_trip(tests in prop::collection::vec(((name(), name()), any::<bool>()), 200)) {
        let tests = std::collections::BTreeMap::from_iter(tests);
        let report = |flip: bool| {
            let status = |fails: bool| if fails != flip { "FAILED" } else { "PASSED" };
            let rows = tests.iter().map(|((class, name), &fails)| json!({ "class": class, "name": name, "status": status(fails) }));
            json!({ "tests": rows.collect::<Value>() }).to_string()
        };
        let repo = with_files(&[("same", &report(false)), ("flipped", &report(true)), ("known", "")]);
        results(&repo, "--reports same --known-failures known --write-baseline").exits(0);
        let failing = tests.values().filter(|&&fails| fails).count();
        let counts = results(&repo, "--reports same --known-failures known --json").exits(0).json();
        prop_assert_eq!([&counts["known_failures"], &counts["stale"]], [failing, 0]);
        let counts = results(&repo, "--reports flipped --known-failures known --json").json();
        prop_assert_eq!([&counts["now_passing"], &counts["new_failures"]], [failing, tests.len() - failing]);
    }
}
