//! Tracked files match no filter and no route, so a change to one runs everything.

use std::cmp::Reverse;

use bstr::{BStr, ByteSlice};
use foldhash::HashSet;
use indexmap::IndexMap;

use super::Subject;
use crate::text::problem::Problem;
use crate::text::prose::counted;

const MOST_LISTED: usize = 30;

pub fn check(subject: &Subject) -> Vec<Problem> {
    if subject.config.jobs.is_empty() {
        return Vec::new();
    }
    let mut groups = by_directory(subject);
    if groups.is_empty() {
        return Vec::new();
    }
    groups.sort_by_cached_key(|_, files| Reverse(files.len()));

    let mut lines = vec!["give them a route, with `run: []` if they need no job:".to_owned()];
    for (directory, files) in groups.iter().take(MOST_LISTED) {
        let line = match files[..] {
            [only] => only.to_string(),
            _ => format!(
                "{directory}: {}, such as {}",
                counted(files.len(), "file"),
                files[0]
            ),
        };
        lines.push(line.replace('\n', "\\n"));
    }
    if groups.len() > MOST_LISTED {
        lines.push(format!("and {} more places", groups.len() - MOST_LISTED));
    }
    let count = counted(groups.values().map(Vec::len).sum(), "tracked file");
    let message = format!("no filter or route claims {count}; a change to one runs everything");
    vec![Problem::new(message).help(lines.join("\n"))]
}

/// Each unclaimed file, under the highest directory that has nothing claimed in it, or else under its own.
fn by_directory<'a>(subject: &Subject<'a>) -> IndexMap<&'a BStr, Vec<&'a BStr>> {
    let partly_claimed = directories_with_claimed_files(subject);
    let mut groups: IndexMap<&BStr, Vec<&BStr>> = IndexMap::new();
    for file in subject.tracked.matches.unclaimed() {
        let path = file.path.as_bstr();
        if subject.trials.own_files.does_routing(path) {
            continue;
        }
        let highest = directories_of(path).find(|directory| !partly_claimed.contains(directory));
        let own = directories_of(path).next_back();
        let directory = highest.or(own).unwrap_or(BStr::new("./"));
        groups.entry(directory).or_default().push(path);
    }
    groups
}

fn directories_with_claimed_files<'a>(subject: &Subject<'a>) -> HashSet<&'a BStr> {
    let matches = &subject.tracked.matches;
    let mut directories = HashSet::default();
    for group in matches
        .groups
        .iter()
        .filter(|group| group.matched.is_claimed())
    {
        for file in &matches.subjects[group.positions.clone()] {
            for directory in directories_of(&file.path).rev() {
                let is_new = directories.insert(directory);
                if !is_new {
                    // Those above it are known too.
                    break;
                }
            }
        }
    }
    directories
}

/// `a/` and `a/b/` for `a/b/c`.
fn directories_of(path: &[u8]) -> impl DoubleEndedIterator<Item = &BStr> {
    memchr::memchr_iter(b'/', path).map(|slash| path[..=slash].as_bstr())
}
