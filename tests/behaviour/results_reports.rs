//! Reading reports, and refusing partial ones.

use crate::results::*;

#[test]
fn what_junit_producers_write() {
    for (xml, expected) in [
        (
            "<testcase name='a'><error/></testcase>",
            "1: new_failures a",
        ),
        (
            &format!(
                "<testcase name='a'><error>{}</error></testcase>",
                "at x &lt; y ".repeat(99)
            ),
            "1: new_failures a",
        ),
        (
            "<testcase name='a'><skipped/><failure/></testcase>",
            "1: new_failures a",
        ),
        (
            "<testcase classname='C' name='a'><failure/><failure/></testcase>",
            "1: new_failures C#a",
        ),
        (
            "<testsuite><testsuite name='T'/><testcase classname='' name='a'><failure/></testcase></testsuite>",
            "1: new_failures a",
        ),
        (
            "<j:testcase xmlns:j='j' name='a &amp; b&#0;'><j:failure/></j:testcase>",
            "1: new_failures a &amp; b&#0;",
        ),
        (
            "<testcase name='a'><system-out>\u{1b} & <![CDATA[<failure/>]] ]]]><error/></system-out></testcase>",
            "0: ",
        ),
        (
            "<testsuite name='T' failures='1'><testcase name='a'><flakyFailure/></testcase></testsuite>",
            "0: ",
        ),
        (
            "<testsuite name='T' errors='1'><testcase name='a'/></testsuite>",
            "1: new_failures T#<suite aborted>",
        ),
        ("<testcase name='a' status='FAILED'/>", "1: new_failures a"),
        ("<testcase name='a' result='timeout'/>", "1: new_failures a"),
        (
            "<testcase name='a'><testcase name='b'><failure/></testcase></testcase>",
            "1: new_failures b",
        ),
        (
            "<error message='set-up failed'/>",
            "1: new_failures <suite aborted>",
        ),
        (
            "<testcase name='a'><failure/></testcase><testcase name='a'/>",
            "1: new_failures a",
        ),
    ] {
        let repo = with_files(&[(
            "r.xml",
            &format!(
                "<?xml version='1.0'?><testsuites><testsuite name='S'><testcase name='z'/>{xml}</testsuite></testsuites>"
            ),
        )]);
        assert_eq!(verdict(&repo, "--reports r.xml"), expected, "{xml}");
    }
}

#[test]
fn switches_for_retries_and_wrong_counters() {
    let repo = with_files(&[
        ("again.xml", &junit(&["a:no", "a"])),
        (
            "qt.xml",
            "<testsuite name='S' errors='2'><testcase name='a'/></testsuite>",
        ),
    ]);
    assert_eq!(verdict(&repo, "--reports again.xml --retries"), "0: ");
    assert_eq!(
        verdict(&repo, "--reports qt.xml --ignore-suite-counters"),
        "0: "
    );
    repo.write("known", "S");
    assert_eq!(
        verdict(&repo, "--reports qt.xml --known-failures known"),
        "0: known_failures <suite aborted>"
    );
}

#[test]
fn a_case_that_did_not_run_is_skipped() {
    let repo = with_files(&[(
        "r.xml",
        "<testsuite><testcase name='a' status='notrun'/><testcase name='b' status='disabled'/><testcase status='run'/></testsuite>",
    )]);
    let counts = results(&repo, "--reports r.xml --json").json();
    assert_eq!(
        [&counts["tests"], &counts["passed"], &counts["skipped"]],
        [3, 1, 2]
    );
}

#[test]
fn any_encoding_and_any_size_of_log() {
    let report = junit(&["é:no"]);
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{report}")
            .encode_utf16()
            .flat_map(bytes)
            .collect::<Vec<u8>>()
    };
    let latin1: Vec<u8> = format!("<?xml version='1.0' encoding='ISO-8859-1'?>{report}")
        .chars()
        .map(|c| c as u8)
        .collect();
    let mut files = vec![
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        latin1,
        format!("\u{feff}<?xml version='1.0' encoding='utf-16'?>{report}").into(),
    ];
    // The end of the CDATA falls on each side of a buffer's edge.
    for length in (8192 - 48..8192 - 36).chain((128 << 10) - 48..(128 << 10) - 36) {
        let log = [
            b"<testsuites><system-out><![CDATA[\xff<a>",
            &vec![b']'; length][..],
            b"]]></system-out>",
        ]
        .concat();
        files.push([&log, report.as_bytes(), b"</testsuites>"].concat());
    }
    let repo = with_files(&[]);
    for file in files {
        repo.write("r.xml", file);
        assert_eq!(verdict(&repo, "--reports r.xml"), "1: new_failures é");
    }
}

#[test]
fn a_report_cut_off_anywhere_is_refused() {
    let xml = "<testsuite name='S'><testcase name='a'><failure>x &amp; <![CDATA[y]]></failure><system-out><![CDATA[z]]></system-out></testcase></testsuite>";
    let repo = with_files(&[("good.xml", &junit(&["z"]))]);
    for whole in [xml, &statuses(&["a PASSED"])] {
        for length in 0..whole.len() {
            repo.write("cut", &whole[..length]);
            results(&repo, "--reports good.xml cut")
                .exits(2)
                .says("the report cut is unusable");
        }
    }
}

#[test]
fn partial_data_is_exit_2() {
    let mut messages = String::new();
    for contents in [
        "<testsuites/>",
        "<testsuite name='S' errors='1'/>",
        &(junit(&["a"]) + "<![CDATA[" + &junit(&["b:no"])),
        "<html/>",
        "<testsuite><testcase></testsuite>",
        &statuses(&[]),
        &statuses(&["a PASSED", "a PASSED"]),
        &statuses(&["a WOBBLY"]),
        &statuses(&["a PASSED"]).replace("\"version\":2", "\"version\":3"),
        r#"{"tests":[{"class":"S","name":"a"}]}"#,
        r#"{"tests":[{"class":"S","name":"a","status":"FAILED","status":"PASSED"}]}"#,
        r#"{"tests":[{"class":"S","name":"a","status":"PASSED","coverage_error":"no evidence"}]}"#,
    ] {
        let repo = with_files(&[("bad", contents), ("good", &junit(&["a"]))]);
        let as_head = results(&repo, "--reports bad").exits(2).stderr;
        let as_base = results(&repo, "--reports good --base-reports bad")
            .exits(2)
            .stderr;
        assert_eq!(as_base.replace("--base-reports", "--reports"), as_head);
        messages += &as_head;
    }
    let report = statuses(&["a PASSED"]);
    let repo = with_files(&[("a/r.json", &report), ("b/r.json", &report)]);
    for globs in ["*/r.json", "a/*.json none/*.xml"] {
        messages += &results(&repo, &format!("--reports {globs}"))
            .exits(2)
            .stderr;
    }
    insta::assert_snapshot!(messages);
    results(&repo, "--reports **/*.json !b/**").exits(0);
}

#[test]
fn a_shard_is_a_directory_under_the_fixed_part_of_the_glob() {
    let (a, b) = (junit(&["a"]), junit(&["b"]));
    let repo = with_files(&[
        ("out/s0/x/1.xml", &a),
        ("out/s0/y/2.xml", &a),
        ("out/s1/1.xml", &b),
        ("out/s2/1.xml", "<testsuites/>"),
        ("out/3.xml", &a),
    ]);
    for glob in [
        "out/**/*.xml",
        "./out/s*/**/*.xml",
        "out",
        &format!("{}/out/**/*.xml", repo.path.display()),
    ] {
        results(&repo, &format!("--reports {glob} --shards 2")).exits(0);
        results(&repo, &format!("--reports {glob} --shards 3"))
            .exits(2)
            .says("from 2 shards, not 3");
    }
    results(&repo, "--reports out --shards 1").exits(2);
    results(&repo, "--reports out --shards 2 --base-reports out/3.xml").exits(0);
    repo.write("base/s0/1.xml", a);
    results(&repo, "--reports out --shards 2 --base-reports base")
        .exits(2)
        .says("`--base-reports` has results from 1 shards");
}

#[test]
fn reports_behind_a_link_are_read_once() {
    let repo = with_files(&[
        ("out/a/r.xml", &junit(&["a"])),
        ("elsewhere/r.xml", &junit(&["b:no"])),
    ]);
    for (target, link) in [
        ("../elsewhere", "out/b"),
        ("a", "out/again"),
        ("..", "out/a/loop"),
        ("gone", "out/broken"),
    ] {
        std::os::unix::fs::symlink(target, repo.path.join(link)).unwrap();
    }
    assert_eq!(
        results(&repo, "--reports out/**/*.xml --json")
            .exits(1)
            .json()["tests"],
        2
    );
    std::os::unix::fs::symlink("gone", repo.path.join("out/lost.xml")).unwrap();
    results(&repo, "--reports out/**/*.xml")
        .exits(2)
        .says("out/lost.xml is unusable");
}
