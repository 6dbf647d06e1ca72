//! Seeded repositories, filters and test reports.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::{BufWriter, Write},
    path::Path,
    sync::Arc,
    time::Duration,
};

use fastrand::Rng;

use crate::support::{Repo, Step};

const CONFIG: &str = ".github/ci-router.yml";

#[derive(Clone, Copy, Hash)]
pub struct Shape {
    pub files: usize,
    pub file_bytes: usize,
    /// After the first, which adds every file.
    pub commits: usize,
    pub files_per_commit: usize,
    /// In its config.
    pub filters: usize,
}

/// About the size of apache/paimon.
pub const TYPICAL: Shape = Shape {
    files: 7000,
    file_bytes: 8000,
    commits: 5000,
    files_per_commit: 6,
    filters: 10,
};

/// A hundred packages, with about ten files in a directory.
pub fn path(file: usize) -> String {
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

/// A repository whose `main` has this shape, with only its config on disk. `topic` changes three more files, and
/// `merge` is its test merge.
pub fn repository(shape: Shape) -> Repo {
    kept(("repository", shape), |repo| import(repo, shape))
}

/// The same, with all of `main` on disk.
pub fn checked_out(shape: Shape) -> Repo {
    kept(("checked out", shape), |repo| {
        import(repo, shape);
        repo.git(&["checkout", "-q", "-f", "main"]);
        // Git distrusts the index's record of a file written in the same second.
        std::thread::sleep(Duration::from_secs(2));
        repo.git(&["update-index", "--really-refresh"]);
    })
}

/// Building takes longer than timing, so repositories stay in Cargo's directory until this file changes.
fn kept(key: impl Hash, build: impl FnOnce(&Repo)) -> Repo {
    let mut hasher = DefaultHasher::new();
    (key, include_str!("fixtures.rs")).hash(&mut hasher);
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let path = scratch.join(format!("repository-{:x}", hasher.finish()));
    let home = Arc::new(tempfile::tempdir_in(scratch).unwrap());
    if !path.exists() {
        let unfinished = Repo {
            path: home.path().join("unfinished"),
            home: Arc::clone(&home),
        };
        fs::create_dir(&unfinished.path).unwrap();
        unfinished.git(&["init", "-q", "-b", "main", "--template="]);
        unfinished.git(&["config", "uploadpack.allowFilter", "true"]);
        build(&unfinished);
        fs::rename(unfinished.path, &path).unwrap();
    }
    // This is where a server looks for it.
    fs::create_dir(home.path().join("org")).unwrap();
    std::os::unix::fs::symlink(&path, home.path().join("org/repo")).unwrap();
    Repo { path, home }
}

fn import(repo: &Repo, shape: Shape) {
    let mut random = Rng::with_seed(1);
    let edit = |file: usize, commit: usize| {
        let contents = text(&mut Rng::with_seed(file as u64), shape.file_bytes);
        file_command(&path(file), &format!("{contents}{commit}"))
    };
    let mut stream = commit_command("main", 0) + &file_command(CONFIG, &config(shape.filters));
    stream.extend((0..shape.files).map(|file| edit(file, 0)));
    for commit in 1..=shape.commits {
        stream += &commit_command("main", commit);
        if shape.files_per_commit == shape.files {
            stream.extend((0..shape.files).map(|file| edit(file, commit)));
        } else {
            let files = (0..shape.files_per_commit).map(|_| random.usize(..shape.files));
            stream.extend(files.map(|file| edit(file, commit)));
        }
    }
    let last = shape.commits + 1;
    let topic: String = (0..3).map(|file| edit(file, last)).collect();
    stream += &(commit_command("topic", last) + "from refs/heads/main\n" + &topic);
    stream += &commit_command("merge", last);
    stream += &format!("from refs/heads/main\nmerge refs/heads/topic\n{topic}");

    repo.git_with_input(&["fast-import", "--quiet"], stream.as_bytes());
    // As on a server, and in a clone: the newest objects are the whole ones.
    repo.git(&["repack", "-adfq"]);
    repo.write(CONFIG, config(shape.filters));
}

fn commit_command(branch: &str, number: usize) -> String {
    let time = 1_700_000_000 + number;
    format!("commit refs/heads/{branch}\ncommitter t <t@example.com> {time} +0000\ndata 0\n")
}

fn file_command(path: &str, contents: &str) -> String {
    format!(
        "M 100644 inline {path}\ndata {}\n{contents}\n",
        contents.len()
    )
}

/// A push of the last commits of `main`, with this many filters as its input.
pub fn push_of(repo: &Repo, commits: usize, filter_count: usize) -> Step {
    let before = repo.id(&format!("main~{commits}"));
    Step::push("main", &before, &repo.id("main")).input("filters", &filters(filter_count))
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
            BufWriter::new(fs::File::create(repo.path.join(format!("{file}.xml"))).unwrap());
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
