//! Any file name stays one name in every list, and stays text in the log and the summary.

use std::{os::unix::ffi::OsStrExt, process::Command};

use bstr::{BString, ByteSlice};
use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::*;

const PIECES: &[&[u8]] = &[
    b"a",
    b" ",
    b"\t",
    b"\n",
    b"\r",
    b"'",
    b"\"",
    b"\\",
    b"$(id)",
    b"`",
    b"``",
    b"|",
    b",",
    b"*",
    b"_",
    b"~~",
    b"#",
    b"!",
    b"&amp;",
    b";",
    b"<img src=x>",
    b"</code>",
    b"[a](b)",
    b"www.a.com",
    b"\n::error::x",
    b"::",
    b"##[add-mask]true",
    b"%0A",
    b"\nEND\n",
    b"\nEND_\n",
    b"=",
    b"<<",
    b"\x1b[2J",
    b"\xff",
    b"\xc3\xa9",
    b"\xf0\x9f\xa6\x80",
    b"\xe2\x80\xae",
    b"\xe2\x80\xa8",
    b"{a,b}",
    b"-",
];

fn check_names(names: &[BString]) {
    let world = World::with(&[(
        CONFIG,
        "filters: { all: '**' }\nroutes: [{ paths: '**', run: [a] }]\njobs: { a: }\nsize: 0",
    )]);
    let step = world.pull_request(|repo| {
        names.iter().for_each(|name| repo.write(name, "x"));
        repo.commit(&[])
    });
    let run = |format| {
        step.clone()
            .input("list-files", format)
            .input("files-dir", "lists")
            .run(&world.origin)
            .exits(1)
    };
    let nul_separated = |list: &[u8]| {
        list.split_str("\0")
            .filter(|name| !name.is_empty())
            .map(BString::from)
            .collect::<Vec<_>>()
    };

    for format in ["shell", "escape"] {
        let list = &run(format).outputs["all_files"];
        assert!(list.is_utf8(), "the runner would alter {list:?}");
        let script = [b"printf '%s\\0' ", &list[..]].concat();
        let bash = Command::new("bash")
            .arg("-c")
            .arg(std::ffi::OsStr::from_bytes(&script))
            .current_dir(&world.origin.path)
            .output();
        assert_eq!(nul_separated(&bash.unwrap().stdout), names, "{format}");
    }
    let list = &run("csv").outputs["all_files"];
    let records: Vec<_> = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(&list[..])
        .byte_records()
        .map(Result::unwrap)
        .collect();
    assert_eq!(records, [names.to_vec()]);
    let outcome = run("json");
    let listed: Vec<String> = serde_json::from_str(outcome.output("all_files")).unwrap();
    assert_eq!(
        listed,
        names
            .iter()
            .map(|name| name.to_str_lossy())
            .collect::<Vec<_>>()
    );
    assert_eq!(
        nul_separated(&std::fs::read(world.origin.path.join("lists/all")).unwrap()),
        names
    );
    assert_eq!(
        outcome.outputs.keys().collect::<Vec<_>>(),
        [
            "all",
            "all_count",
            "all_files",
            "changes",
            "full",
            "plan",
            "run_a"
        ]
    );

    // The only commands are our own, one for each oversized file.
    assert!(
        !outcome.stdout.contains("##[")
            && !outcome
                .stdout
                .contains(|c: char| c.is_control() && c != '\n')
    );
    let commands: Vec<&str> = outcome
        .stdout
        .lines()
        .filter(|line| line.trim_start().starts_with("::"))
        .collect();
    assert!(
        commands.len() == names.len()
            && commands
                .iter()
                .all(|line| line.starts_with("::error file=")),
        "{commands:?}"
    );
    assert_is_only_our_markup(&outcome.summary, names);
}

fn assert_is_only_our_markup(summary: &str, names: &[BString]) {
    let (mut cells, mut items, mut text) = (0, 0, String::new());
    for event in Parser::new_ext(
        summary,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH,
    ) {
        match event {
            Event::Start(Tag::TableCell) => cells += 1,
            Event::Start(Tag::Item) => items += 1,
            Event::Text(piece) | Event::Code(piece) => text += &piece,
            Event::InlineHtml(html) if ["<code>", "</code>"].contains(&&*html) => {}
            Event::Start(
                Tag::Heading { .. }
                | Tag::Paragraph
                | Tag::Table(_)
                | Tag::TableHead
                | Tag::TableRow
                | Tag::List(None)
                | Tag::Strong,
            ) => {}
            Event::End(_) => {}
            other => panic!("{other:?} in\n{summary}"),
        }
    }
    assert_eq!((cells, items), (12, names.len()), "{summary}");
    for name in names
        .iter()
        .filter(|name| name.iter().all(u8::is_ascii_graphic))
    {
        assert!(
            text.contains(&format!("{name} has 1 bytes")),
            "{name} in\n{summary}"
        );
    }
}

#[test]
fn names_that_have_broken_other_tools() {
    let names: [&[u8]; 8] = [
        b"##[add-mask]true",
        b"$(id).sh",
        b"::stop-commands::x",
        b"a|`b`<img>",
        "café.txt".as_bytes(),
        b"it's",
        b"one\ntwo",
        b"\xff\xfe",
    ];
    check_names(&names.map(BString::from));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_name(names in prop::collection::btree_set(prop::collection::vec(prop::sample::select(PIECES), 1..6).prop_map(|p| p.concat()), 20..40)) {
        check_names(&names.into_iter().map(BString::from).collect::<Vec<_>>());
    }
}
