//! Times whole processes against their peers, on repositories built here, and checks that the answers agree.
//!
//!     cargo bench -- path/to/paths-filter/dist/index.js [scenario...]
//!
//! It needs git, node, python3 and GNU time. `CI_ROUTER` names a binary to time instead of Cargo's.
#![allow(clippy::unwrap_used, clippy::print_stdout)]

mod fixtures;
#[path = "../../tests/support/mod.rs"]
mod support;
mod timing;

use std::{path::Path, process::Command};

use fixtures::Shape;
use support::*;
use timing::{Contender, race};

fn main() {
    let arguments: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    let Some((bundle, chosen)) = arguments.split_first() else {
        return println!(
            "Name the peer's bundle: cargo bench -- path/to/paths-filter/dist/index.js"
        );
    };
    let bundle = &std::fs::canonicalize(bundle).unwrap();
    println!(
        "| Work | ci-router | Memory | Peer | Peer's time | Ratio |\n|---|---|---|---|---|---|"
    );
    let scenarios: [(&str, &dyn Fn()); 6] = [
        ("push", &|| push(bundle)),
        ("wide", &|| wide(bundle)),
        ("scaling", &scaling),
        ("large", &large),
        ("results", &results),
        ("refusals", &refusals),
    ];
    for (_, run) in scenarios
        .iter()
        .filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|chosen| chosen == name))
    {
        run();
    }
}

fn binary() -> String {
    std::env::var("CI_ROUTER").unwrap_or(BINARY.to_owned())
}

/// A step's answer: each filter, its count, and its list if there is one.
fn step<'a>(
    name: &'a str,
    program: [String; 2],
    step: &'a Step,
    workspace: impl Fn() -> Repo + 'a,
) -> Contender<'a> {
    Contender::new(name, move |timer| {
        let mut command = timer.command(&program[0]);
        let files = step.prepare(command.arg(&program[1]), &workspace());
        timer.run(
            command
                .env("PATH", std::env::var_os("PATH").unwrap())
                .env("GIT_CONFIG_GLOBAL", "/dev/null"),
        );
        let mut outputs = read_outputs(&std::fs::read(files.path().join("output")).unwrap());
        outputs.retain(|name, _| name.starts_with("f_"));
        assert!(!outputs.is_empty());
        Some(format!("{outputs:?}"))
    })
}

fn ours<'a>(inputs: &'a Step, workspace: impl Fn() -> Repo + 'a) -> Contender<'a> {
    step(
        "ci-router",
        [binary(), "action".to_owned()],
        inputs,
        workspace,
    )
}

fn dorny<'a>(bundle: &Path, inputs: &'a Step, workspace: impl Fn() -> Repo + 'a) -> Contender<'a> {
    step(
        "dorny/paths-filter",
        ["node".to_owned(), bundle.display().to_string()],
        inputs,
        workspace,
    )
}

/// A command whose answer is not comparable.
fn command<'a>(name: &'a str, repo: &'a Repo, words: &'a str) -> Contender<'a> {
    Contender::new(name, move |timer| {
        let (program, arguments) = words.split_once(' ').unwrap();
        let mut command = timer.command(&if program == "ci-router" {
            binary()
        } else {
            program.to_owned()
        });
        timer.run(command.args(arguments.split(' ')).current_dir(&repo.path));
        None
    })
}

fn push_of(repo: &Repo, commits: usize, filters: &str) -> Step {
    Step::push(
        "main",
        &repo.id(&format!("main~{commits}")),
        &repo.id("main"),
    )
    .input("filters", filters)
}

fn push(bundle: &Path) {
    let origin = fixtures::repository(Shape {
        files: 7000,
        file_bytes: 8000,
        commits: 5000,
        files_per_commit: 6,
    });
    let server = Server::start(&origin);
    let url = format!("{}/org/repo", server.url);
    let inputs = push_of(&origin, 5, &fixtures::filters(10))
        .server(&server)
        .input("list-files", "json");
    let diff_tree = || {
        command(
            "git diff-tree",
            &origin,
            "git diff-tree -r --name-status main~5 main",
        )
    };
    let on_disk = || origin.clone();
    race(
        "Push of 5 commits, 7,000 files, objects on disk",
        30,
        [
            ours(&inputs, on_disk),
            dorny(bundle, &inputs, on_disk),
            diff_tree(),
        ],
    );
    origin.write("config.yml", fixtures::config(10));
    let plan = command(
        "ci-router",
        &origin,
        "ci-router plan --config config.yml --base main~5 --head main",
    );
    race("The same on the command line", 30, [plan, diff_tree()]);

    let shallow = origin.no_checkout();
    shallow.git(&["clone", "-q", "--depth=1", "--no-checkout", &url, "."]);
    // The peer fetches into the checkout, so each run gets its own.
    let fresh = || {
        let copy = origin.no_checkout();
        assert!(
            Command::new("cp")
                .arg("-al")
                .arg(shallow.path.join(".git"))
                .arg(&copy.path)
                .status()
                .unwrap()
                .success()
        );
        copy
    };
    race(
        "The same from a depth-1 checkout",
        15,
        [ours(&inputs, fresh), dorny(bundle, &inputs, fresh)],
    );

    let clone = Contender::new("full clone and diff", |timer| {
        let script = format!("git clone -q {url} . && git diff --name-status HEAD~5 HEAD");
        timer.run(
            timer
                .command("sh")
                .args(["-c", &script])
                .current_dir(origin.no_checkout().path),
        );
        None
    });
    race(
        "The same with no checkout",
        5,
        [ours(&inputs, || origin.no_checkout()), clone],
    );

    let replay = command(
        "ci-router",
        &origin,
        "ci-router replay --config config.yml --commits 1000",
    );
    race(
        "`replay` of 1,000 commits",
        5,
        [
            replay,
            command("git log --raw", &origin, "git log --raw --no-renames -1000"),
        ],
    );
}

fn wide(bundle: &Path) {
    let origin = fixtures::repository(Shape {
        files: 50_000,
        file_bytes: 10,
        commits: 1,
        files_per_commit: 50_000,
    });
    let inputs = push_of(&origin, 1, &fixtures::filters(100));
    let diff_tree = command(
        "git diff-tree",
        &origin,
        "git diff-tree -r --name-status main~ main",
    );
    let contenders = [
        ours(&inputs, || origin.clone()),
        dorny(bundle, &inputs, || origin.clone()),
        diff_tree,
    ];
    race(
        "50,000 changed files, 100 filters of 5 patterns",
        10,
        contenders,
    );
}

fn scaling() {
    let origin = fixtures::repository(Shape {
        files: 500_000,
        file_bytes: 10,
        commits: 1,
        files_per_commit: 500_000,
    });
    let inputs = push_of(&origin, 1, &fixtures::filters(100));
    let diff_tree = command(
        "git diff-tree",
        &origin,
        "git diff-tree -r --name-status main~ main",
    );
    race(
        "500,000 changed files, the same filters",
        3,
        [ours(&inputs, || origin.clone()), diff_tree],
    );
}

fn large() {
    let origin = fixtures::repository(Shape {
        files: 200_000,
        file_bytes: 10,
        commits: 200,
        files_per_commit: 6,
    });
    origin.git(&["checkout", "-q", "-f", "main"]);
    origin.write(".github/ci-router.yml", fixtures::config(100));
    // Git distrusts the index's record of a file written in the same second.
    std::thread::sleep(std::time::Duration::from_secs(2));
    origin.git(&["update-index", "--really-refresh"]);
    let manual = Step::manual("main", &origin.id("main"));
    let list = command("git ls-tree", &origin, "git ls-tree -r --name-only main");
    race(
        "200,000 files: a full run",
        5,
        [ours(&manual, || origin.clone()), list],
    );
    for (work, ours, peer, peers_words) in [
        (
            "200,000 files: `plan` of the working tree",
            "ci-router plan --base main~5",
            "git status",
            "git status --porcelain",
        ),
        (
            "200,000 files: `check`",
            "ci-router check",
            "git ls-files",
            "git ls-files --stage",
        ),
        (
            "200,000 files: `replay` of 200 commits",
            "ci-router replay",
            "git log --raw",
            "git log --raw --no-renames -200",
        ),
    ] {
        race(
            work,
            5,
            [
                command("ci-router", &origin, ours),
                command(peer, &origin, peers_words),
            ],
        );
    }
}

fn results() {
    for (work, files) in [
        ("`results`: 200,000 cases in 500 MB, one file", 1),
        ("The same in 2,000 files", 2000),
    ] {
        let repo = fixtures::reports(files);
        repo.write(
            "parse.py",
            "import glob, xml.etree.ElementTree as tree\nfor path in glob.glob('*.xml'): tree.parse(path)",
        );
        let ours = command(
            "ci-router",
            &repo,
            "ci-router results --reports *.xml --known-failures known",
        );
        race(
            work,
            3,
            [
                ours,
                command("ElementTree, parsing only", &repo, "python3 parse.py"),
            ],
        );
    }
}

fn refusals() {
    let repo = Repo::new();
    let mut random = fastrand::Rng::with_seed(1);
    repo.write(
        "paths",
        (0..4000)
            .map(|_| if random.bool() { 'a' } else { 'b' })
            .collect::<String>(),
    );
    for (work, pattern) in [
        (
            "`+(a\\|aa)*(*(a))b` on a 4,000-character path",
            "+(a|aa)*(*(a))b".to_owned(),
        ),
        ("`{1..999999999}`, refused", "{1..999999999}".to_owned()),
        (
            "`*a` 2,000 times on that path, refused",
            "*a".repeat(2000) + "c",
        ),
    ] {
        repo.write("config.yml", format!("filters: {{ f: '{pattern}' }}"));
        let plan = Contender::new("ci-router", |timer| {
            let mut command = timer.command(&binary());
            timer.run_expecting(
                command
                    .args(["plan", "--config=config.yml", "--paths-from=paths"])
                    .current_dir(&repo.path),
                if work.ends_with("refused") { 2 } else { 0 },
            );
            None
        });
        race(work, 3, [plan]);
    }
}
