//! Seeded repositories, filters and test reports.

use std::io::{BufWriter, Write};

use fastrand::Rng;

use crate::support::Repo;

pub struct Shape {
    pub files: usize,
    pub file_bytes: usize,
    /// After the first, which adds every file.
    pub commits: usize,
    pub files_per_commit: usize,
}

/// A hundred packages, with about ten files in a directory.
fn path(file: usize) -> String {
    let (package, number) = (file % 100, file / 100);
    let kind = ["ts", "ts", "test.ts", "json", "md", "css", "py"][number % 7];
    let area = ["src/main", "src/main", "src/generated", "test", "docs"][number / 10 % 5];
    format!(
        "packages/p{package}/{area}/group{}/module{}/file{number}.{kind}",
        number / 500,
        number / 50 % 10
    )
}

fn text(random: &mut Rng, bytes: usize) -> String {
    let mut text = String::new();
    while text.len() < bytes {
        text += &format!(
            "let value{} = compute({});\n",
            random.u16(..),
            random.u8(..)
        );
    }
    text
}

pub fn repository(shape: Shape) -> Repo {
    let mut random = Rng::with_seed(1);
    let mut stream = Vec::new();
    for commit in 0..=shape.commits {
        write!(
            stream,
            "commit refs/heads/main\ncommitter t <t@example.com> {} +0000\ndata 0\n",
            1_700_000_000 + commit
        )
        .unwrap();
        let count = if commit == 0 {
            shape.files
        } else {
            shape.files_per_commit
        };
        for index in 0..count {
            let file = if count == shape.files {
                index
            } else {
                random.usize(..shape.files)
            };
            let contents =
                text(&mut Rng::with_seed(file as u64), shape.file_bytes) + &commit.to_string();
            write!(
                stream,
                "M 100644 inline {}\ndata {}\n{contents}\n",
                path(file),
                contents.len()
            )
            .unwrap();
        }
    }
    let repo = Repo::new();
    repo.git_with_input(&["fast-import", "--quiet"], &stream);
    // As on a server, and in a clone: the newest objects are the whole ones.
    repo.git(&["repack", "-adfq"]);
    repo
}

/// Filters of five patterns each, two of them extglobs. Every tenth has one that applies at any depth.
pub fn filters(count: usize) -> String {
    let filter = |n: usize| {
        let last = if n.is_multiple_of(10) {
            format!("**/module{}/*.css", n / 10)
        } else {
            format!("tools/t{n}/**")
        };
        let package = format!("packages/p{n}");
        format!(
            "f_{n}: ['{package}/src/**/!(*.test).ts', '{package}/test/**', '{package}/**/*.{{json,yaml}}', \
             '{package}/@(docs|site)/**/*.md', '{last}']\n"
        )
    };
    (0..count).map(filter).collect()
}

pub fn config(count: usize) -> String {
    let jobs: String = (0..count).map(|n| format!("  job{n}: f_{n}\n")).collect();
    format!(
        "filters:\n  {}\nroutes: [{{ paths: 'packages/**', run: [] }}]\njobs:\n{jobs}",
        filters(count).replace('\n', "\n  ")
    )
}

/// 200,000 cases in 500 MB. One in a hundred fails, and is known to. Half of the logs are CDATA.
pub fn reports(files: usize) -> Repo {
    const CASES: usize = 200_000;
    let (repo, mut known) = (Repo::new(), String::new());
    let log = text(&mut Rng::with_seed(1), 2350).replacen("= ", "&lt; ", 4);
    for file in 0..files {
        let mut xml =
            BufWriter::new(std::fs::File::create(repo.path.join(format!("{file}.xml"))).unwrap());
        write!(
            xml,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"suite{file}\">"
        )
        .unwrap();
        for case in file * CASES / files..(file + 1) * CASES / files {
            let (class, name) = (
                format!("org.example.module.Suite{}", case / 100),
                format!("handles input number {case}"),
            );
            write!(
                xml,
                "\n  <testcase classname=\"{class}\" name=\"{name}\" time=\"0.01\">"
            )
            .unwrap();
            if case % 100 == 0 {
                write!(xml, "<failure message=\"expected 1\">{log}</failure>").unwrap();
                known += &format!("{class}#{name}\n");
            }
            let (open, close) = if case % 2 == 0 {
                ("<![CDATA[", "]]>")
            } else {
                ("", "")
            };
            write!(
                xml,
                "<system-out>{open}{log}{close}</system-out></testcase>"
            )
            .unwrap();
        }
        xml.write_all(b"</testsuite>").unwrap();
    }
    repo.write("known", known);
    repo
}
