//! Large and hostile inputs that are not repositories.

use std::path::Path;

use crate::contenders::{Bench, command_line, name_of, program};
use crate::fixtures;
use crate::support::Repo;
use crate::timing::Contender;

const PARSE: &str = "import glob, xml.etree.ElementTree as tree
for path in glob.glob('*.xml'): tree.parse(path)";

pub fn results(bench: &Bench) {
    for (work, files) in [
        ("`results`: 200,000 cases in 500 MB, one file", 1),
        ("The same in 2,000 files", 2000),
    ] {
        let repo = fixtures::reports(files);
        repo.write("parse.py", PARSE);
        let arguments = "results --reports *.xml --known-failures known";
        let name = "Python's ElementTree, parsing only";
        let python = program(name, "python3".as_ref(), &repo, "parse.py");
        bench.race(
            work,
            3,
            |ours| command_line(ours, &repo, arguments),
            [python],
        );
    }
}

const PLAN_OF_LIST: &str = "plan --config=config.yml --paths-from=paths";

pub fn lists(bench: &Bench) {
    let repo = Repo::new();
    let paths: Vec<String> = (0..500_000).map(fixtures::path).collect();
    repo.write("paths", paths.join("\n"));
    let config = "filters: { p: 'packages/<name>/**' }\njobs: { test: { each: p } }";
    repo.write("config.yml", config);
    let work = "A list of 500,000 paths, with a capture";
    bench.race(work, 3, |ours| command_line(ours, &repo, PLAN_OF_LIST), []);
}

pub fn refusals(bench: &Bench) {
    let repo = Repo::new();
    let mut random = fastrand::Rng::with_seed(1);
    let path: String = (0..4000)
        .map(|_| if random.bool() { 'a' } else { 'b' })
        .collect();
    repo.write("paths", path);
    let stars = "*a".repeat(2000) + "c";
    for (work, pattern, code) in [
        (
            r"`+(a\|aa)*(*(a))b` on a 4,000-character path",
            "+(a|aa)*(*(a))b",
            0,
        ),
        ("`{1..999999999}`, refused", "{1..999999999}", 2),
        ("`*a` 2,000 times on that path, refused", &stars, 2),
    ] {
        repo.write("config.yml", format!("filters: {{ f: '{pattern}' }}"));
        bench.race(work, 3, |ours| plan_ending_with(code, ours, &repo), []);
    }

    // Older versions run out of memory here, so no other binary is timed.
    repo.write("config.yml", "filters: { f: a }");
    repo.write("paths", "a\n".repeat(100_000_000));
    let work = "A list of 100 million paths, refused";
    crate::timing::race(work, 3, &[plan_ending_with(2, &bench.binary, &repo)]);
}

fn plan_ending_with<'a>(code: i32, binary: &'a Path, repo: &'a Repo) -> Contender<'a> {
    Contender::new(name_of(binary), move |timer| {
        let mut command = timer.command(binary);
        command
            .args(PLAN_OF_LIST.split(' '))
            .current_dir(&repo.path);
        timer.run_expecting(&mut command, code);
        None
    })
}
