//! Finds test reports on disk and reads them, several at a time.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use anyhow::{Context, Result};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::events::Event;
use walkdir::WalkDir;

use crate::engine::{
    pattern::{Captures, Pattern, PatternSet},
    problem::Problem,
    results::{Report, Run, Signatures, Statuses, TestId, junit, status_json},
};

/// Each report's path, and the shard directory that it is in.
pub type Found = BTreeMap<PathBuf, Option<PathBuf>>;

/// The files that the globs match. A leading `!` excludes. Unless `may_be_empty`, each glob must match.
pub fn find(globs: &[String], may_be_empty: bool) -> Result<Found> {
    let (excludes, includes): (Vec<&String>, Vec<&String>) =
        globs.iter().partition(|glob| glob.starts_with('!') && !glob.starts_with("!("));
    let excludes = excludes
        .into_iter()
        .map(|glob| Pattern::parse(glob, Captures::Off))
        .collect::<Result<Vec<_>, _>>()?;
    let mut excludes = PatternSet::new((0..).zip(&excludes));
    let mut found = Found::new();
    for glob in includes {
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
    let glob = glob.trim_start_matches("./");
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
    let depth =
        if rest.contains("**") || rest.contains('(') { usize::MAX } else { rest.matches('/').count() + 1 };
    let mut found = Found::new();
    let entries =
        WalkDir::new(root).max_depth(depth).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    for entry in entries.take_while(|_| root.is_dir()) {
        let entry = entry.with_context(|| format!("cannot search {} for reports", root.display()))?;
        let relative = entry.path().strip_prefix(root)?;
        if !entry.file_type().is_dir() && is_match(&mut set, relative)? {
            let shard = relative.parent().and_then(|parent| parent.components().next());
            found.insert(Path::new(fixed).join(relative), shard.map(|shard| Path::new(fixed).join(shard)));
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
    /// The run, and the shards that have a case in them.
    pub fn read(&self, found: &Found) -> Result<(Run, Vec<PathBuf>)> {
        let paths: Vec<&PathBuf> = found.keys().collect();
        let next = AtomicUsize::new(0);
        let work = || {
            let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            indexes.map_while(|index| Some((index, self.read_one(paths.get(index)?)))).collect::<Vec<_>>()
        };
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(paths.len());
        let reports: BTreeMap<usize, Result<Report, String>> = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .flat_map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });

        let (mut run, mut shards) = (Run::default(), Vec::new());
        for ((path, shard), report) in found.iter().zip(reports.into_values()) {
            let unusable = |cause| {
                Problem::new(format!("the report {} is unusable: {cause}", path.display())).help(
                    "run its tests again; if it is not a test report, narrow the glob or exclude it with `!`",
                )
            };
            let report = report.map_err(unusable)?;
            shards.extend(
                shard.clone().filter(|_| report.cases.iter().any(|(id, _)| &*id.name != TestId::ABORTED)),
            );
            run.add(report, self.retries).map_err(unusable)?;
        }
        shards.dedup();
        Ok((run, shards))
    }

    fn read_one(&self, path: &Path) -> Result<Report, String> {
        const BUFFER_BYTES: usize = 128 << 10;
        let mut file = BufReader::new(File::open(path).map_err(|error| error.to_string())?);
        let encoding =
            declared_encoding(file.fill_buf().map_err(|error| error.to_string())?).unwrap_or(UTF_8);
        // Logs hold stray bytes, which become U+FFFD.
        let decoded = (DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true))
            .build_with_buffer(file, vec![0; BUFFER_BYTES])
            .map_err(|error| error.to_string())?;
        let mut input = BufReader::with_capacity(BUFFER_BYTES, decoded);
        if input.fill_buf().map_err(|error| error.to_string())?.trim_ascii_start().starts_with(b"{") {
            status_json::read(input, self.statuses, self.signatures)
        } else {
            junit::read(input, self.signatures, self.trusts_counters)
        }
    }
}

fn declared_encoding(start: &[u8]) -> Option<&'static Encoding> {
    let mut buffer = Vec::new();
    let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(start).read_event_into(&mut buffer)
    else {
        return None;
    };
    Some(Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?.output_encoding())
}
