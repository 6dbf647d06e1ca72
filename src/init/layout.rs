//! A config from the repository's directories.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::{HEADER, JobLines, SIZE, Starter, is_identifier, is_name_character, quoted, unique};
use crate::change::Change;
use crate::workflow::PLANNER_STEP;

const MANIFESTS: [&str; 12] = [
    "Cargo.toml",
    "package.json",
    "go.mod",
    "pyproject.toml",
    "setup.py",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "CMakeLists.txt",
    "composer.json",
    "Gemfile",
    "mix.exs",
];
/// Words in the names of directories that others build on.
const SHARED: [&str; 14] = [
    "src", "lib", "libs", "core", "common", "shared", "util", "utils", "test", "tests", "scripts",
    "tools", "proto", "vendor",
];

/// A directory at the top of the repository.
#[derive(Default)]
struct Top<'a> {
    has_manifest: bool,
    /// The directories in it that have a manifest.
    packages: Vec<&'a str>,
    example: &'a str,
}

pub fn from_layout(files: &[Change]) -> Starter {
    let paths = || files.iter().filter_map(|file| file.path.to_str().ok());
    let mut tops: BTreeMap<&str, Top> = BTreeMap::new();
    for path in paths() {
        let Some((name, rest)) = path.split_once('/') else {
            continue;
        };
        let top = tops.entry(name).or_default();
        top.has_manifest |= MANIFESTS.contains(&rest);
        top.packages.extend(
            rest.split_once('/')
                .filter(|(_, file)| MANIFESTS.contains(file))
                .map(|(package, _)| package),
        );
        if top.example.is_empty() && !path.ends_with(".md") {
            top.example = path;
        }
    }
    let has_any_manifest = paths().any(|path| {
        path.rsplit('/')
            .next()
            .is_some_and(|name| MANIFESTS.contains(&name))
    });

    let (mut filters, mut routes, mut jobs, mut tests) =
        (String::new(), String::new(), String::new(), String::new());
    let mut lines: Vec<JobLines> = Vec::new();
    let mut shared = vec![quoted("*")];
    let mut docs_route = String::new();
    let body = "    runs-on: ubuntu-latest\n    steps:\n      - run: exit 1 # replace with this job's real steps\n";
    for (name, top) in &mut tops {
        top.packages.dedup();
        let (directory, is_docs) = (escaped(name), ["docs", "doc"].contains(name));
        let everything = quoted(&format!("{directory}/**"));
        let is_group = !top.has_manifest && top.packages.len() > 1 && !is_docs;
        let stands_alone = is_docs
            || is_group
            || top.has_manifest
            || !top.packages.is_empty()
            || !has_any_manifest;
        if name.starts_with('.') || is_shared(name) || !stands_alone {
            shared.push(everything);
            continue;
        }
        let id = unique(&job_id(name), |id| {
            lines.iter().any(|job| job.id.eq_ignore_ascii_case(id))
        });
        if is_group {
            filters += &format!("  {id}: {}\n", quoted(&format!("{directory}/<name>/**")));
            for package in top.packages.iter().filter(|package| is_shared(package)) {
                routes += &format!(
                    "  - {{ paths: {}, run: ['*'] }}\n",
                    quoted(&format!("{directory}/{}/**", escaped(package)))
                );
            }
            routes += &format!(
                "  - {{ paths: {}, run: [] }} # `each` picks the rows\n",
                quoted(&format!("{directory}/*/**"))
            );
            jobs += &format!(
                "  {id}: {{ each: {id} }} # a row for each changed directory, as matrix.name\n"
            );
        } else {
            *if is_docs {
                &mut docs_route
            } else {
                &mut routes
            } += &format!("  - {{ paths: {everything}, run: [{id}] }}\n");
            jobs += &format!("  {id}:\n");
            if !top.example.is_empty() {
                tests += &format!(
                    "  - {{ name: {id} alone, changed: [{}], run: [{id}] }}\n",
                    quoted(top.example)
                );
            }
        }
        lines.push(JobLines {
            id,
            has_matrix: is_group,
            body,
            ..JobLines::default()
        });
    }
    if lines
        .iter()
        .all(|job| ["docs", "doc"].contains(&job.id.as_str()))
    {
        jobs += "  test:\n";
        lines.push(JobLines {
            id: "test".to_owned(),
            body,
            ..JobLines::default()
        });
    }
    let markdown = paths()
        .any(|path| path.ends_with(".md") && !path.contains('/'))
        .then_some("  - { paths: '*.md', run: [] }\n");

    let mut config = HEADER.to_owned();
    if !filters.is_empty() {
        config += &format!(
            "\n# Labels for changed paths. `<name>` captures a directory's name.\nfilters:\n{filters}"
        );
    }
    config += &format!(
        "
# Each changed path takes the first route that matches. A path that nothing matches runs everything.
# These come from the directory names alone. Where one part builds on another, add its job to that `run`.
routes:
{docs_route}{}{routes}  - paths: [{}]
    run: ['*']

# Keyed by the job ids in the workflow.
jobs:
{jobs}{SIZE}
# Each `run` is the exact set of jobs for those paths.
tests:
{tests}  - {{ name: shared file, changed: [.gitattributes], run: ['*'] }}
",
        markdown.unwrap_or_default(),
        shared.join(", "),
    );
    let (planner, step) = ("plan".to_owned(), PLANNER_STEP.to_owned());
    let notes = match files {
        [] => vec![
            "No file is tracked yet, so there was no layout to read. To start again, delete the config and git add your files.",
        ],
        _ => vec!["Read the config's routes: they know nothing of which part depends on which."],
    };
    Starter {
        config,
        notes,
        planner_inputs: Vec::new(),
        planner,
        step,
        passed_on: Vec::new(),
        jobs: lines,
    }
}

fn job_id(directory: &str) -> String {
    let id = directory.replace(|c| !is_name_character(c), "-");
    if is_identifier(&id) {
        id
    } else {
        format!("_{id}")
    }
}

fn is_shared(name: &str) -> bool {
    name.split(['-', '_', '.'])
        .any(|word| SHARED.contains(&word.to_lowercase().as_str()))
}

fn escaped(name: &str) -> String {
    name.chars()
        .flat_map(|c| {
            "\\*?[]{}()!<"
                .contains(c)
                .then_some('\\')
                .into_iter()
                .chain([c])
        })
        .collect()
}
