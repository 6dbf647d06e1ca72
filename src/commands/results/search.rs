//! Finds test reports on disk.

use std::{
    collections::BTreeMap,
    io::{self, ErrorKind},
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use crate::pattern::{Captures, Pattern, PatternSet};
use crate::text::problem::Problem;

/// Each report's path, and the shard directory that it is in.
pub type Found = BTreeMap<PathBuf, Option<PathBuf>>;

/// What to do about a glob that matches no file.
#[derive(Clone, Copy, PartialEq)]
pub enum Unmatched {
    Refuse,
    Allow,
}

/// The files that the globs match. A leading `!` excludes.
pub fn find(globs: &[String], unmatched: Unmatched) -> Result<Found> {
    let (mut includes, mut excludes) = (Vec::new(), Vec::new());
    for glob in globs {
        let pattern = Pattern::parse(&with_slashes(glob), Captures::Off)?;
        if pattern.negated {
            excludes.push(pattern);
        } else {
            includes.push(pattern);
        }
    }
    let mut excludes = PatternSet::new((0..).zip(&excludes));
    let mut found = Found::new();
    for glob in includes.iter().map(Pattern::body) {
        let mut has_match = false;
        for (path, shard) in expand(glob)? {
            if !is_match(&mut excludes, &path)? {
                has_match = true;
                found.entry(path).or_insert(shard);
            }
        }
        if !has_match && unmatched == Unmatched::Refuse {
            let problem = Problem::new(format!("no reports match `{glob}`"));
            let help = "check that the tests ran and that their reports were downloaded here";
            return Err(problem.help(help).into());
        }
    }
    Ok(found)
}

fn expand(glob: &str) -> Result<Found> {
    if Path::new(glob).is_file() {
        return Ok(Found::from([(glob.into(), None)]));
    }
    let (fixed, wild) = split_at_first_wildcard(glob);
    let pattern = Pattern::parse(wild, Captures::Off)?;
    let mut set = PatternSet::new([(0, &pattern)]);
    let root = Path::new(if fixed.is_empty() { "." } else { fixed });
    let depth = if wild.contains("**") || wild.contains('(') {
        usize::MAX
    } else {
        wild.matches('/').count() + 1
    };

    let fixed = Path::new(fixed);
    let mut found = Found::new();
    for path in files_below(root, depth)? {
        let relative = path.strip_prefix(root)?;
        if is_match(&mut set, relative)? {
            let top_directory = relative.parent().and_then(|parent| parent.iter().next());
            let shard = top_directory.map(|name| fixed.join(name));
            found.insert(fixed.join(relative), shard);
        }
    }
    Ok(found)
}

/// The directory to search, and the pattern for what is in it.
fn split_at_first_wildcard(glob: &str) -> (&str, &str) {
    match glob.find(['*', '?', '[', '{', '(', '\\']) {
        Some(wildcard) if !Path::new(glob).is_dir() => {
            let start = glob[..wildcard].rfind('/').map_or(0, |slash| slash + 1);
            glob.split_at(start)
        }
        _ => (glob, "**/*.xml"),
    }
}

fn files_below(root: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let mut searched = Vec::from_iter(root.canonicalize());
    let walk = WalkDir::new(root).max_depth(depth).follow_links(true);
    let entries = walk
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git" && is_new(entry, &mut searched));

    let mut files = Vec::new();
    for entry in entries {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => files.push(entry.into_path()),
            Err(error) => match (error.io_error().map(io::Error::kind), error.path()) {
                // A broken link counts as a report if its name matches.
                (Some(ErrorKind::NotFound), Some(link)) if error.depth() > 0 => {
                    files.push(link.to_owned());
                }
                // A loop, or no root at all.
                (None | Some(ErrorKind::NotFound), _) => {}
                _ => {
                    let context = format!("cannot search {} for reports", root.display());
                    return Err(error).context(context);
                }
            },
        }
    }
    Ok(files)
}

/// False for a link into a directory that is searched anyway, so that no report is read twice.
fn is_new(entry: &DirEntry, searched: &mut Vec<PathBuf>) -> bool {
    let is_link = entry.depth() > 0 && entry.path_is_symlink() && entry.file_type().is_dir();
    if is_link && let Ok(target) = entry.path().canonicalize() {
        if searched
            .iter()
            .any(|directory| target.starts_with(directory))
        {
            return false;
        }
        searched.push(target);
    }
    true
}

fn is_match(set: &mut PatternSet, path: &Path) -> Result<bool> {
    let mut ids = Vec::new();
    set.matches(with_slashes(&path.to_string_lossy()).as_bytes(), &mut ids)?;
    Ok(!ids.is_empty())
}

/// On Windows `\` separates directories, where a pattern would read it as an escape.
fn with_slashes(path: &str) -> String {
    path.replace(MAIN_SEPARATOR, "/")
}
