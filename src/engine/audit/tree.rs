//! Do the patterns still fit the files?

use bstr::{BStr, ByteSlice};
use foldhash::HashSet;
use indexmap::IndexMap;

use super::Findings;
use crate::engine::{config::Entry, matcher::Matcher, plan::Matches, problem::Problem, prose::counted};

/// `forcing` are the files that are meant to cause a full run.
pub fn check(tracked: &Matches, forcing: &[&str], findings: &mut Findings) -> Result<(), Problem> {
    patterns(tracked, findings)?;
    shadowed_routes(tracked, findings);
    if !tracked.config.jobs.is_empty() {
        unclaimed_files(tracked, forcing, findings);
    }
    Ok(())
}

fn patterns(tracked: &Matches, findings: &mut Findings) -> Result<(), Problem> {
    let config = tracked.config;
    let allowed = Matcher::new([&config.size.allow]).runs(&tracked.changes)?;
    let alive: HashSet<u32> =
        tracked.runs.iter().chain(&allowed).flat_map(|run| run.matched.pattern_ids()).collect();
    // An anchor puts one written pattern in many lists.
    let mut seen = HashSet::default();
    let entries = config.path_lists().chain([&config.size.allow]).flat_map(|paths| paths.entries());
    for entry in entries.filter(|entry| seen.insert(entry.place.bytes.start)) {
        if let Some(trap) = entry.pattern.trap() {
            findings.warning("pattern-trap", trap.at(&entry.place));
        } else if !alive.contains(&entry.id) {
            let problem = entry.place.problem(format!("`{}` matches no tracked file", entry.pattern.body()));
            findings.warning("dead-pattern", problem.help(revival(entry, tracked)));
        }
    }
    Ok(())
}

fn revival(entry: &Entry, tracked: &Matches) -> String {
    let body = entry.pattern.body();
    let first_not_before =
        |path: &str| tracked.changes.get(tracked.changes.partition_point(|file| file.path < path));
    let directory = format!("{body}/");
    if first_not_before(&directory).is_some_and(|file| file.path.starts_with_str(&directory)) {
        format!("it names a directory; write '{body}/**' for the files in it")
    } else if body.starts_with('*') && !body.contains('/') {
        format!("`*` does not cross directories; write '**/{body}' for every depth, or remove it")
    } else {
        "if the files were moved or renamed, follow them; if they are gone, remove it".to_owned()
    }
}

fn shadowed_routes(tracked: &Matches, findings: &mut Findings) {
    let routes = &tracked.config.routes;
    for (index, route) in
        routes.iter().enumerate().filter(|&(index, _)| tracked.first_taking(index).is_none())
    {
        // Tracked files stand for no deletion, and a last `**` is there for files yet to come.
        let is_exempt = route.paths.rules.iter().any(|rule| rule.statuses.is_some())
            || index + 1 == routes.len() && route.paths.includes().any(|entry| entry.pattern.body() == "**");
        let Some(file) = tracked.first_matching(index).filter(|_| !is_exempt) else { continue };
        let (path, line) = (
            &tracked.changes[file].path,
            tracked.route_of(file).map_or(0, |taken| routes[taken].place.line()),
        );
        let problem = route.place.problem("earlier routes take every file that this one matches");
        let help = format!("`{path}` takes the route on line {line}; move this one above it, or remove it");
        findings.warning("shadowed-route", problem.help(help));
    }
}

fn unclaimed_files(tracked: &Matches, forcing: &[&str], findings: &mut Findings) {
    const MOST_LISTED: usize = 30;
    fn directories(path: &[u8]) -> impl DoubleEndedIterator<Item = &BStr> {
        memchr::memchr_iter(b'/', path).map(|slash| path[..=slash].as_bstr())
    }
    let claimed = tracked.runs.iter().filter(|run| !run.matched.lists.is_empty());
    let mut partly_claimed = HashSet::default();
    for file in claimed.flat_map(|run| &tracked.changes[run.changes.clone()]) {
        directories(&file.path).rev().take_while(|&directory| partly_claimed.insert(directory)).count();
    }
    // Under the highest directory that has nothing claimed in it, or else under the file's own.
    let mut groups: IndexMap<&BStr, Vec<&BStr>> = IndexMap::new();
    for file in tracked.unclaimed().filter(|file| !forcing.iter().any(|&path| file.path == path)) {
        let mut all = directories(&file.path);
        let directory =
            all.find(|directory| !partly_claimed.contains(directory)).or(directories(&file.path).next_back());
        groups.entry(directory.unwrap_or(b"./".as_bstr())).or_default().push(file.path.as_bstr());
    }
    if groups.is_empty() {
        return;
    }
    groups.sort_by_cached_key(|_, files| std::cmp::Reverse(files.len()));
    let describe = |(directory, files): (&&BStr, &Vec<&BStr>)| match files[..] {
        [only] => format!("{only}"),
        _ => format!("{directory}: {}, such as {}", counted(files.len(), "file"), files[0]),
    };
    let mut lines = vec!["give them a route, with `run: []` if they need no job:".to_owned()];
    lines.extend(groups.iter().take(MOST_LISTED).map(describe).map(|line| line.replace('\n', "\\n")));
    lines.extend(
        (groups.len() > MOST_LISTED).then(|| format!("and {} more places", groups.len() - MOST_LISTED)),
    );
    let count = counted(groups.values().map(Vec::len).sum(), "tracked file");
    let problem = Problem::new(format!("no filter or route claims {count}; a change to one runs everything"));
    findings.warning("unclaimed-files", problem.help(lines.join("\n")));
}
