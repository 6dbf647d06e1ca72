//! Do the patterns still fit the files?

use std::cell::LazyCell;

use bstr::{BStr, ByteSlice};
use foldhash::HashSet;
use indexmap::IndexMap;

use super::Findings;
use crate::config::Job;
use crate::pattern::Entry;
use crate::pattern::matcher::Matcher;
use crate::plan::{Matches, OwnFiles, RowPlan};
use crate::text::problem::{Problem, suggestion};
use crate::text::prose::counted;

pub fn check(
    whole: &crate::plan::Tracked,
    own_files: &OwnFiles,
    findings: &mut Findings,
) -> Result<(), Problem> {
    let tracked = &whole.matches;
    patterns(tracked, findings)?;
    shadowed_routes(tracked, findings);
    dead_targets(whole, findings);
    if !tracked.config.jobs.is_empty() {
        unclaimed_files(tracked, own_files, findings);
    }
    Ok(())
}

fn patterns(
    tracked: &Matches<crate::tree::TreeEntry>,
    findings: &mut Findings,
) -> Result<(), Problem> {
    let config = tracked.config;
    let allowed = Matcher::new([&config.size.allow]).groups(tracked.subjects)?;
    let alive: HashSet<u32> = tracked
        .groups
        .iter()
        .chain(&allowed)
        .flat_map(|stretch| stretch.matched.pattern_ids())
        .collect();
    // An anchor puts one written pattern in many lists.
    let mut seen = HashSet::default();
    let entries = config
        .path_lists()
        .chain([&config.size.allow])
        .flat_map(|paths| paths.entries());
    for entry in entries.filter(|entry| seen.insert(entry.place.bytes.start)) {
        if let Some(trap) = entry.pattern.trap() {
            findings.warning("pattern-trap", trap.at(&entry.place));
        } else if !alive.contains(&entry.id) {
            let problem = entry.place.problem(format!(
                "`{}` matches no tracked file",
                entry.pattern.body()
            ));
            findings.warning("dead-pattern", problem.help(revival(entry, tracked)));
        }
    }
    Ok(())
}

fn revival(entry: &Entry, tracked: &Matches<crate::tree::TreeEntry>) -> String {
    let body = entry.pattern.body();
    let first_not_before = |path: &str| {
        tracked
            .subjects
            .get(tracked.subjects.partition_point(|file| file.path < path))
    };
    let directory = format!("{body}/");
    if first_not_before(&directory).is_some_and(|file| file.path.starts_with_str(&directory)) {
        format!("it names a directory; write '{body}/**' for the files in it")
    } else if body.starts_with('*') && !body.contains('/') {
        format!("`*` does not cross directories; write '**/{body}' for every depth, or remove it")
    } else {
        "if the files were moved or renamed, follow them; if they are gone, remove it".to_owned()
    }
}

fn shadowed_routes(tracked: &Matches<crate::tree::TreeEntry>, findings: &mut Findings) {
    let routes = &tracked.config.routes;
    for (index, route) in routes
        .iter_enumerated()
        .filter(|&(index, _)| tracked.first_taking(index).is_none())
    {
        // Tracked files stand for no deletion, and a last `**` is there for files yet to come.
        let is_exempt = route.paths.rules.iter().any(|rule| rule.statuses.is_some())
            || usize::from(index) + 1 == routes.len()
                && route
                    .paths
                    .includes()
                    .any(|entry| entry.pattern.body() == "**");
        let Some(file) = tracked.first_matching(index).filter(|_| !is_exempt) else {
            continue;
        };
        let (path, line) = (
            &tracked.subjects[file].path,
            tracked
                .route_of(file)
                .map_or(0, |taken| routes[taken].place.line()),
        );
        let problem = route
            .place
            .problem("earlier routes take every file that this one matches");
        let help = format!(
            "`{path}` takes the route on line {line}; move this one above it, or remove it"
        );
        findings.warning("shadowed-route", problem.help(help));
    }
}

/// Rows of `each` come from the tree, so a misspelt one is not an error in the config.
fn dead_targets(tracked: &crate::plan::Tracked, findings: &mut Findings) {
    let config = tracked.matches.config;
    let names_of = |job: &Job| -> Vec<String> {
        let values = job
            .each
            .into_iter()
            .flat_map(|filter| tracked.values(filter));
        let labels =
            values.flat_map(|value| job.rows.iter().map(move |row| RowPlan::new(value, 0, row)));
        labels
            .flat_map(|row| row.names().map(str::to_owned).collect::<Vec<_>>())
            .collect()
    };
    let names: crate::index::PerJob<LazyCell<_, _>> = config
        .jobs
        .iter()
        .map(|job| LazyCell::new(move || names_of(job)))
        .collect();
    for route in &config.routes {
        for target in route.targets.iter().filter(|target| target.rows.is_some()) {
            let names_a_row = |&job: &crate::index::JobId| {
                config.jobs[job].each.is_none()
                    || target.names_row(job, names[job].iter().map(String::as_str))
            };
            if !target.jobs.iter().any(names_a_row) {
                let problem = route.place.problem(format!(
                    "this route selects `{}`, and the tree has no such value",
                    target.text
                ));
                let row = target.text.split_once('/').unwrap_or_default().1;
                let known: indexmap::IndexSet<&String> = target
                    .jobs
                    .iter()
                    .flat_map(|&job| names[job].iter())
                    .collect();
                findings.warning("dead-target", problem.help(suggestion(row, known)));
            }
        }
    }
}

fn unclaimed_files(
    tracked: &Matches<crate::tree::TreeEntry>,
    own_files: &OwnFiles,
    findings: &mut Findings,
) {
    const MOST_LISTED: usize = 30;
    fn directories(path: &[u8]) -> impl DoubleEndedIterator<Item = &BStr> {
        memchr::memchr_iter(b'/', path).map(|slash| path[..=slash].as_bstr())
    }
    let claimed = tracked
        .groups
        .iter()
        .filter(|stretch| !stretch.matched.lists.is_empty());
    let mut partly_claimed = HashSet::default();
    for file in claimed.flat_map(|stretch| &tracked.subjects[stretch.positions.clone()]) {
        directories(&file.path)
            .rev()
            .take_while(|&directory| partly_claimed.insert(directory))
            .count();
    }
    // Under the highest directory that has nothing claimed in it, or else under the file's own.
    let mut groups: IndexMap<&BStr, Vec<&BStr>> = IndexMap::new();
    for file in tracked.unclaimed().filter(|file| {
        !own_files
            .config
            .iter()
            .chain(&own_files.workflows)
            .any(|path| file.path == *path)
    }) {
        let mut all = directories(&file.path);
        let directory = all
            .find(|directory| !partly_claimed.contains(directory))
            .or(directories(&file.path).next_back());
        groups
            .entry(directory.unwrap_or(b"./".as_bstr()))
            .or_default()
            .push(file.path.as_bstr());
    }
    if groups.is_empty() {
        return;
    }
    groups.sort_by_cached_key(|_, files| std::cmp::Reverse(files.len()));
    let describe = |(directory, files): (&&BStr, &Vec<&BStr>)| match files[..] {
        [only] => format!("{only}"),
        _ => format!(
            "{directory}: {}, such as {}",
            counted(files.len(), "file"),
            files[0]
        ),
    };
    let mut lines = vec!["give them a route, with `run: []` if they need no job:".to_owned()];
    lines.extend(
        groups
            .iter()
            .take(MOST_LISTED)
            .map(describe)
            .map(|line| line.replace('\n', "\\n")),
    );
    lines.extend(
        (groups.len() > MOST_LISTED)
            .then(|| format!("and {} more places", groups.len() - MOST_LISTED)),
    );
    let count = counted(groups.values().map(Vec::len).sum(), "tracked file");
    let problem = Problem::new(format!(
        "no filter or route claims {count}; a change to one runs everything"
    ));
    findings.warning("unclaimed-files", problem.help(lines.join("\n")));
}
