//! Finds test reports on disk and reads them, several at a time.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufRead, BufReader, ErrorKind},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::events::Event;
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use crate::pattern::{Captures, Pattern, PatternSet};
use crate::results::{Report, Run, Signatures, Statuses, junit, status_json};
use crate::text::problem::Problem;

/// Each report's path, and the shard directory that it is in.
pub type Found = BTreeMap<PathBuf, Option<PathBuf>>;

/// The files that the globs match. A leading `!` excludes. Unless `may_be_empty`, each glob must match.
pub fn find(globs: &[String], may_be_empty: bool) -> Result<Found> {
    let patterns = globs
        .iter()
        .map(|glob| Pattern::parse(glob, Captures::Off))
        .collect::<Result<Vec<_>, _>>()?;
    let (excludes, includes): (Vec<Pattern>, Vec<Pattern>) =
        patterns.into_iter().partition(|pattern| pattern.negated);
    let mut excludes = PatternSet::new((0..).zip(&excludes));
    let mut found = Found::new();
    for glob in includes.iter().map(Pattern::body) {
        let mut matched = false;
        for (path, shard) in expand(glob)? {
            if !is_match(&mut excludes, &path)? {
                matched = true;
                found.entry(path).or_insert(shard);
            }
        }
        if !matched && !may_be_empty {
            let problem = Problem::new(format!("no reports match `{glob}`"));
            return Err(problem
                .help("check that the tests ran and that their reports were downloaded here")
                .into());
        }
    }
    Ok(found)
}

fn expand(glob: &str) -> Result<Found> {
    let (fixed, rest) = match glob.find(['*', '?', '[', '{', '(', '\\']) {
        _ if Path::new(glob).is_file() => return Ok(Found::from([(glob.into(), None)])),
        Some(wild) if !Path::new(glob).is_dir() => {
            let start = glob[..wild].rfind('/').map_or(0, |slash| slash + 1);
            glob.split_at(start)
        }
        _ => (glob, "**/*.xml"),
    };
    let pattern = Pattern::parse(rest, Captures::Off)?;
    let mut set = PatternSet::new([(0, &pattern)]);
    let root = Path::new(if fixed.is_empty() { "." } else { fixed });
    let depth = if rest.contains("**") || rest.contains('(') {
        usize::MAX
    } else {
        rest.matches('/').count() + 1
    };
    let mut found = Found::new();
    // A link to a directory is followed once, and only out of the root: what is inside is found anyway.
    let mut visited: Vec<PathBuf> = Vec::from_iter(root.canonicalize());
    let is_new = |entry: &DirEntry| {
        let is_link = entry.depth() > 0 && entry.path_is_symlink() && entry.file_type().is_dir();
        match is_link.then(|| entry.path().canonicalize()) {
            Some(Ok(target))
                if visited
                    .iter()
                    .any(|directory| target.starts_with(directory)) =>
            {
                false
            }
            target => {
                visited.extend(target.into_iter().flatten());
                entry.file_name() != ".git"
            }
        }
    };
    for entry in WalkDir::new(root)
        .max_depth(depth)
        .follow_links(true)
        .into_iter()
        .filter_entry(is_new)
    {
        let path = match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => entry.into_path(),
            Err(error) => match (error.io_error().map(io::Error::kind), error.path()) {
                // A broken link counts as a report if its name matches.
                (Some(ErrorKind::NotFound), Some(path)) if error.depth() > 0 => path.to_owned(),
                // A loop, or no root at all.
                (None | Some(ErrorKind::NotFound), _) => continue,
                _ => {
                    return Err(error)
                        .with_context(|| format!("cannot search {} for reports", root.display()));
                }
            },
        };
        let relative = path.strip_prefix(root)?;
        if is_match(&mut set, relative)? {
            let shard = relative
                .parent()
                .and_then(|parent| parent.components().next());
            found.insert(
                Path::new(fixed).join(relative),
                shard.map(|shard| Path::new(fixed).join(shard)),
            );
        }
    }
    Ok(found)
}

fn is_match(set: &mut PatternSet, path: &Path) -> Result<bool> {
    let mut ids = Vec::new();
    set.matches(path.as_os_str().as_encoded_bytes(), &mut ids)?;
    Ok(!ids.is_empty())
}

pub struct Reader<'a> {
    pub statuses: &'a Statuses,
    pub signatures: &'a Signatures,
    pub retries: bool,
    pub trusts_counters: bool,
}

impl Reader<'_> {
    pub fn read(&self, found: &Found) -> Result<Run> {
        let paths: Vec<&PathBuf> = found.keys().collect();
        let reports: Vec<_> = paths.par_iter().map(|path| self.read_one(path)).collect();

        let mut run = Run::default();
        for ((path, shard), report) in found.iter().zip(reports) {
            let unusable = |cause| {
                Problem::new(format!("the report {} is unusable: {cause}", path.display())).help(
                    "run its tests again; if it is not a test report, narrow the glob or exclude it with `!`",
                )
            };
            let shard = shard.as_ref().map(|shard| shard.display().to_string());
            report
                .and_then(|report| run.add(report, shard, self.retries))
                .map_err(unusable)?;
        }
        Ok(run)
    }

    fn read_one(&self, path: &Path) -> Result<Report, String> {
        const BUFFER_BYTES: usize = 128 << 10;
        let mut file = BufReader::new(File::open(path).map_err(|error| error.to_string())?);
        let encoding =
            declared_encoding(file.fill_buf().map_err(|error| error.to_string())?).unwrap_or(UTF_8);
        // Logs hold stray bytes, which become U+FFFD.
        let decoded = (DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding))
            .bom_override(true))
        .build_with_buffer(file, vec![0; BUFFER_BYTES])
        .map_err(|error| error.to_string())?;
        let mut input = BufReader::with_capacity(BUFFER_BYTES, decoded);
        if input
            .fill_buf()
            .map_err(|error| error.to_string())?
            .trim_ascii_start()
            .starts_with(b"{")
        {
            status_json::read(input, self.statuses, self.signatures)
        } else {
            junit::read(input, self.signatures, self.trusts_counters)
        }
    }
}

fn declared_encoding(start: &[u8]) -> Option<&'static Encoding> {
    let mut buffer = Vec::new();
    let Ok(Event::Decl(declaration)) =
        quick_xml::Reader::from_reader(start).read_event_into(&mut buffer)
    else {
        return None;
    };
    Some(Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?.output_encoding())
}
