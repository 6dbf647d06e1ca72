//! On random histories and checkouts, the merge base and the changes are git's.

use std::{collections::BTreeMap, fmt::Write};

use fastrand::Rng;

use crate::*;

const COMMITS: usize = 30;
/// Some are the directories of others, and `a.x`, `a` and `a0` sort around a directory `a`.
const PATHS: [&str; 10] = [
    "a", "a/b", "a/b/c", "a.x", "a0", "d/e", "d/f", "d/e/g", "h i", "z",
];

/// Makes a branch `cN` for each commit.
fn random_history(random: &mut Rng) -> Repo {
    let mut stream = String::new();
    let mut trees: Vec<BTreeMap<&str, (&str, usize)>> = Vec::new();
    // Clocks that run right, that stand still, and that jump about.
    let clock = random.usize(..3);
    for number in 0..COMMITS {
        let mut parents: Vec<usize> = Vec::new();
        for _ in 0..if number == 0 || random.usize(..25) == 0 {
            0
        } else {
            [1, 1, 2, 2, 3][random.usize(..5)]
        } {
            let parent = random.usize(number.saturating_sub(6)..number);
            parents.extend((!parents.contains(&parent)).then_some(parent));
        }
        let mut tree = parents
            .first()
            .map(|&parent| trees[parent].clone())
            .unwrap_or_default();
        for _ in 0..random.usize(1..4) {
            let moved = tree
                .remove(PATHS[random.usize(..PATHS.len())])
                .filter(|_| random.bool());
            let path = PATHS[random.usize(..PATHS.len())];
            let is_under = |a: &str, b: &str| a.starts_with(&format!("{b}/"));
            tree.retain(|other, _| !is_under(other, path) && !is_under(path, other));
            let mode = ["100644", "100644", "100755", "120000", "160000"][random.usize(..5)];
            tree.insert(path, moved.unwrap_or((mode, random.usize(1..4))));
        }
        let time = 1_700_000_000 + [number, 0, random.usize(..10)][clock];
        write!(
            stream,
            "commit refs/heads/c{number}\nmark :{}\ncommitter t <t@example.com> {time} +0000\n",
            number + 1
        )
        .unwrap();
        writeln!(stream, "data <<.\n{number}\n.").unwrap();
        for (index, parent) in parents.iter().enumerate() {
            writeln!(
                stream,
                "{} :{}",
                if index == 0 { "from" } else { "merge" },
                parent + 1
            )
            .unwrap();
        }
        stream += "deleteall\n";
        for (path, (mode, contents)) in &tree {
            match *mode {
                "160000" => writeln!(
                    stream,
                    "M {mode} {} {path}",
                    contents.to_string().repeat(40)
                )
                .unwrap(),
                _ => writeln!(stream, "M {mode} inline {path}\ndata 1\n{contents}").unwrap(),
            }
        }
        trees.push(tree);
    }
    let repo = Repo::new();
    repo.git_with_input(&["fast-import", "--quiet"], stream.as_bytes());
    repo
}

#[test]
fn the_merge_base_and_the_changes_equal_gits() {
    let seeds = std::env::var("HISTORY_SEEDS").map_or(12, |seeds| seeds.parse().unwrap());
    let mut criss_crosses = 0;
    for seed in 0..seeds {
        let mut random = Rng::with_seed(seed);
        let origin = random_history(&mut random);
        let server = Server::start(&origin);
        for _ in 0..8 {
            let number = random.usize(8..COMMITS);
            let (head, base) = (
                origin.id(&format!("c{number}")),
                format!("c{}", random.usize(number - 4..COMMITS.min(number + 4))),
            );
            let workspace = match random.usize(..4) {
                0 => origin.no_checkout(),
                1 => origin.fetched(
                    &head,
                    &[
                        "--filter=tree:0",
                        &format!("--depth={}", random.usize(1..9)),
                    ],
                ),
                _ => origin.checkout_with(&head, &[&format!("--depth={}", random.usize(1..9))]),
            };
            let outcome = (Step::manual("topic", &head).server(&server))
                .input("base", &base)
                .input("initial-fetch-depth", &random.usize(1..5).to_string())
                .input(
                    "filters",
                    "A: [added: '**']\nM: [modified: '**']\nD: [deleted: '**']",
                )
                .input("list-files", "json")
                .run(&workspace);

            let merge_bases = |all: &str| {
                git_command(&origin.path)
                    .args(["merge-base", all, &base, &head])
                    .output()
                    .unwrap()
                    .stdout
            };
            let merge_base = String::from_utf8(merge_bases("--no-all")).unwrap();
            criss_crosses += usize::from(merge_bases("--all").len() > 41);
            assert_eq!(
                outcome.json()["base"].as_str().unwrap_or_default(),
                merge_base.trim(),
                "seed {seed}"
            );
            for (filter, letters) in [("A", "A"), ("M", "MT"), ("D", "D")]
                .into_iter()
                .filter(|_| !merge_base.is_empty())
            {
                let only = format!("--diff-filter={letters}");
                let expected = origin.git(&[
                    "diff-tree",
                    "-r",
                    "--name-only",
                    &only,
                    merge_base.trim(),
                    &head,
                ]);
                let actual: Vec<String> =
                    serde_json::from_str(outcome.output(&format!("{filter}_files"))).unwrap();
                assert_eq!(actual.join("\n"), expected, "seed {seed}");
            }
        }
    }
    assert!(
        criss_crosses >= 5,
        "only {criss_crosses} pairs had several merge bases"
    );
}
