//! Plans whose objects are all on disk, against the git command that only lists the same paths.

use crate::contenders::{Bench, action, command_line, git};
use crate::fixtures::{self, Shape, push_of};
use crate::support::{Repo, Step};

const DIFF_TREE: &str = "`git diff-tree`";

pub fn push(bench: &Bench) {
    let origin = fixtures::repository(fixtures::TYPICAL);
    let step = push_of(&origin, 5, 10).input("list-files", "json");
    let on_disk = || origin.clone();
    let diff_tree = || git(DIFF_TREE, &origin, "diff-tree -r --name-status main~5 main");
    let peers = bench
        .dorny(&step, &on_disk)
        .into_iter()
        .chain([diff_tree()]);
    let work = "Push of 5 commits, 7,000 files";
    bench.race(work, 21, |ours| action(ours, &step, &on_disk), peers);

    let plan = |ours| command_line(ours, &origin, "plan --base main~5 --head main");
    bench.race("The same on the command line", 21, plan, [diff_tree()]);
}

pub fn replay(bench: &Bench) {
    let origin = fixtures::repository(fixtures::TYPICAL);
    let replay = |ours| command_line(ours, &origin, "replay --commits 1000");
    let log = git("`git log --raw`", &origin, "log --raw --no-renames -1000");
    bench.race("`replay` of 1,000 commits", 9, replay, [log]);
}

fn all_changed(files: usize) -> Repo {
    fixtures::repository(Shape {
        files,
        file_bytes: 10,
        commits: 1,
        files_per_commit: files,
        filters: 100,
    })
}

pub fn wide(bench: &Bench) {
    let origin = all_changed(50_000);
    let step = push_of(&origin, 1, 100);
    let on_disk = || origin.clone();
    let diff_tree = git(DIFF_TREE, &origin, "diff-tree -r --name-status main~ main");
    let peers = bench.dorny(&step, &on_disk).into_iter().chain([diff_tree]);
    let work = "50,000 changed files, 100 filters of 5 patterns";
    bench.race(work, 7, |ours| action(ours, &step, &on_disk), peers);

    let plan = |ours| command_line(ours, &origin, "plan --base main~ --head main");
    let diff_tree = git(DIFF_TREE, &origin, "diff-tree -r --name-status main~ main");
    bench.race(
        "The same on the command line, sizes checked",
        7,
        plan,
        [diff_tree],
    );
}

pub fn widest(bench: &Bench) {
    let origin = all_changed(500_000);
    let step = push_of(&origin, 1, 100);
    let on_disk = || origin.clone();
    let diff_tree = git(DIFF_TREE, &origin, "diff-tree -r --name-status main~ main");
    let work = "500,000 changed files, 100 filters of 5 patterns";
    bench.race(work, 5, |ours| action(ours, &step, &on_disk), [diff_tree]);
}

pub fn large(bench: &Bench) {
    let origin = fixtures::checked_out(Shape {
        files: 200_000,
        file_bytes: 10,
        commits: 200,
        files_per_commit: 6,
        filters: 100,
    });
    let manual = Step::manual("main", &origin.id("main"));
    let on_disk = || origin.clone();
    let list = git("`git ls-tree`", &origin, "ls-tree -r --name-only main");
    let full_run = |ours| action(ours, &manual, &on_disk);
    bench.race("200,000 files: a full run", 5, full_run, [list]);

    let status = git("`git status`", &origin, "status --porcelain");
    let ls_files = git("`git ls-files`", &origin, "ls-files --stage");
    let log = git("`git log --raw`", &origin, "log --raw --no-renames -200");
    for (work, arguments, peer) in [
        ("`plan` of the working tree", "plan --base main~5", status),
        ("`check`", "check", ls_files),
        ("`replay` of 200 commits", "replay", log),
    ] {
        let ours = |ours| command_line(ours, &origin, arguments);
        bench.race(&format!("200,000 files: {work}"), 5, ours, [peer]);
    }
}
