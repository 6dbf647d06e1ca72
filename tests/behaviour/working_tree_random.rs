//! Random work in a repository gives the changes that `git status` shows once git has staged it all.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use fastrand::Rng;

use crate::working_tree::{changes, tracked_changes};
use crate::*;

/// Some are each other's directories, and some sort differently as a file and as a directory.
const FILES: [&str; 12] = [
    "a",
    "a.txt",
    "a/b",
    "a/b.log",
    "a/b/c.txt",
    "a/keep.log",
    "a-b",
    "d/e/f.txt",
    "d/e/keep.log",
    "d/g.log",
    "d/h",
    "é.txt",
];
const CONTENTS: [&str; 9] = [
    "",
    "1\n",
    "2\n",
    "1\r\n",
    "1\r\n2\n",
    "1\r",
    "1\r\n\0",
    "$Id$\n",
    "$Id: 12 $\n",
];
const IGNORE_FILES: [&str; 4] = [
    ".gitignore",
    "a/.gitignore",
    "d/e/.gitignore",
    ".git/info/exclude",
];
const IGNORE_LINES: [&str; 12] = [
    "*.log",
    "!keep.log",
    "!*.log",
    "b/",
    "/a",
    "e",
    "!e/",
    "d/*",
    "**/f.txt",
    "*",
    "!*/",
    "/*.txt",
];
const ATTRIBUTE_FILES: [&str; 3] = [".gitattributes", "d/.gitattributes", ".git/info/attributes"];
const ATTRIBUTE_LINES: [&str; 9] = [
    "* text=auto",
    "*.txt text",
    "*.log eol=crlf",
    "*.txt -text",
    "h binary",
    "* !text",
    "e/* crlf",
    "*.txt ident",
    "a/** text=auto eol=lf",
];
const SETTINGS: [[&str; 2]; 7] = [
    ["core.autocrlf", "true"],
    ["core.autocrlf", "input"],
    ["core.fileMode", "false"],
    ["core.splitIndex", "true"],
    ["core.untrackedCache", "true"],
    ["index.version", "4"],
    ["index.recordEndOfIndexEntries", "true"],
];

struct Work {
    repo: Repo,
    random: Rng,
}

impl Work {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let format = ["--object-format=sha1", "--object-format=sha256"][usize::from(seed % 5 == 4)];
        let repo = Repo::init(&[format]);
        for [name, value] in SETTINGS {
            if random.u8(..4) == 0 {
                repo.git(&["config", name, value]);
            }
        }
        Self { repo, random }
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    /// Git refuses some of what is asked of it here, which does no harm.
    fn try_git(&self, arguments: &[&str]) {
        git_command(&self.repo.path)
            .args(arguments)
            .output()
            .unwrap();
    }

    /// Clears the way for a file at `path`.
    fn clear(&self, path: &str) {
        let path = self.repo.path.join(path);
        for above in path
            .ancestors()
            .take_while(|above| *above != self.repo.path)
        {
            let _ = fs::remove_file(above);
        }
        let _ = fs::remove_dir_all(&path);
    }

    fn write(&self, path: &str, contents: &str) {
        self.clear(path);
        self.repo.write(path, contents);
    }

    fn write_rules(&mut self, files: &[&'static str], lines: &[&'static str]) {
        let file = self.pick(files);
        let lines = [self.pick(lines), self.pick(lines)];
        self.write(file, &lines.join("\n"));
    }

    fn write_a_file(&mut self) {
        let (path, contents) = (self.pick(&FILES), self.pick(&CONTENTS));
        self.write(path, contents);
    }

    fn step(&mut self) {
        let path = self.pick(&FILES);
        let on_disk = self.repo.path.join(path);
        match self.random.u8(..16) {
            0 => self.clear(path),
            1 if on_disk.is_file() => {
                fs::set_permissions(on_disk, PermissionsExt::from_mode(0o755)).unwrap();
            }
            2 => {
                self.write(path, "");
                fs::remove_file(&on_disk).unwrap();
                symlink("nowhere", on_disk).unwrap();
            }
            3 | 4 => self.write_rules(&IGNORE_FILES, &IGNORE_LINES),
            5 => self.try_git(&["add", "--force", path]),
            6 => self.try_git(&["add", "--intent-to-add", path]),
            7 => self.try_git(&["rm", "-rq", "--cached", path]),
            8 if on_disk.is_file() => self.repo.write(path, fs::read(on_disk).unwrap()),
            _ => self.write_a_file(),
        }
    }

    fn commit_some_files(&mut self) {
        for _ in 0..12 {
            self.write_a_file();
        }
        self.repo.commit(&[]);
    }

    /// Marks a committed file whose name is never a directory's.
    fn hide_edits(&mut self) {
        let flag = self.pick(&["--assume-unchanged", "--skip-worktree"]);
        let path = self.pick(&["a.txt", "a-b", "é.txt"]);
        self.try_git(&["update-index", flag, path]);
    }

    /// Stages the work in a copy of the index, and asks `git status`.
    fn status_after(&self, add: &str) -> String {
        let copy = self.repo.path.join(".git/copy");
        fs::copy(self.repo.path.join(".git/index"), &copy).unwrap();
        let written = self
            .repo
            .path
            .join(".git/index")
            .metadata()
            .unwrap()
            .modified();
        fs::File::open(&copy)
            .unwrap()
            .set_modified(written.unwrap())
            .unwrap();
        let git = |arguments: &[&str]| {
            let mut command = git_command(&self.repo.path);
            let output = command
                .env("GIT_INDEX_FILE", &copy)
                .args(arguments)
                .output()
                .unwrap();
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        git(&["add", add]);
        let status = git(&[
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=no",
        ]);
        let staged = status
            .split_terminator('\0')
            .filter(|line| !line.starts_with(' '));
        let changes = staged.map(|line| format!("{} {}", line[..1].replace('T', "M"), &line[3..]));
        sorted(&changes.collect::<Vec<_>>().join(", "))
    }
}

fn sorted(changes: &str) -> String {
    let mut changes: Vec<&str> = changes.split(", ").collect();
    changes.sort_unstable();
    changes.join(", ")
}

#[test]
fn the_changes_are_those_of_git_status() {
    let paths = [&FILES[..], &IGNORE_FILES, &ATTRIBUTE_FILES].concat();
    for seed in 0..30 {
        let mut work = Work::new(seed);
        // Git's own answer depends on the clock if the rules of conversion change under a staged file.
        for _ in 0..work.random.u8(..3) {
            work.write_rules(&ATTRIBUTE_FILES, &ATTRIBUTE_LINES);
        }
        work.commit_some_files();
        if work.random.u8(..3) == 0 {
            work.hide_edits();
        }
        for _ in 0..12 {
            work.step();
        }
        let (all, tracked) = (
            changes(&work.repo, "HEAD", &paths),
            tracked_changes(&work.repo),
        );
        assert_eq!(sorted(&all), work.status_after("--all"), "seed {seed}");
        assert_eq!(
            sorted(&tracked),
            work.status_after("--update"),
            "seed {seed}"
        );
    }
}
