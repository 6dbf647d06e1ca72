//! `hashes`: a digest of the files that a filter matches, for cache keys and image tags.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::rows::{self, Value};
use super::{Matches, Tracked};
use crate::index::FilterId;
use crate::packages::graph::{NodeId, PackageId};
use crate::packages::{Packages, impact::Along};
use crate::tree::TreeEntry;

/// A hash is the first half of a SHA-256, which is 32 hex digits.
const BYTES: usize = 16;

#[derive(Default)]
pub struct Hashes<'a>(BTreeMap<FilterId, FilterHashes<'a>>);

#[derive(Default)]
struct FilterHashes<'a> {
    all: Sha256,
    /// Of the files that belong to every value of `each`, and of those that belong to one.
    shared: Sha256,
    by_value: BTreeMap<Value, Sha256>,
    by_package: Option<PackageFiles<'a>>,
}

/// Packages share files, so a row's hash cannot be put together from one for each package.
struct PackageFiles<'a> {
    packages: &'a Packages,
    by_value: BTreeMap<Value, PackageId>,
    /// Each of the filter's files, with where it enters the graph. None if it belongs to every package.
    files: Vec<(&'a TreeEntry, Option<Vec<NodeId>>)>,
}

impl<'a> Hashes<'a> {
    pub fn new(tracked: &Tracked<'a>) -> Self {
        let matches = &tracked.matches;
        let mut hashes = BTreeMap::new();
        for &filter in &matches.config.hashes {
            let mut hash = FilterHashes::default();
            for group in matches.groups_with_any_status(filter) {
                for file in &matches.subjects[group.positions.clone()] {
                    add(&mut hash.all, file);
                }
            }
            let job = matches
                .config
                .jobs
                .iter()
                .find(|job| job.each == Some(filter));
            if job.is_some_and(|job| job.is_per_package) {
                hash.by_package = matches
                    .packages
                    .map(|packages| PackageFiles::new(packages, matches, filter));
            } else if job.is_some() {
                for (position, value) in
                    rows::captures(matches, filter, matches.groups_with_any_status(filter))
                {
                    let digest = match value {
                        Some(value) => hash.by_value.entry(value).or_default(),
                        None => &mut hash.shared,
                    };
                    add(digest, &matches.subjects[position]);
                }
            }
            hashes.insert(filter, hash);
        }
        Self(hashes)
    }

    /// None for a filter that is not under `hashes`.
    pub fn of_filter(&self, filter: FilterId) -> Option<String> {
        Some(to_hex(self.0.get(&filter)?.all.clone()))
    }

    /// Of the filter's files that belong to these values, and of its shared ones.
    pub fn of_values(&self, filter: FilterId, values: &[&Value]) -> Option<String> {
        let hash = self.0.get(&filter)?;
        if let Some(files) = &hash.by_package {
            return Some(to_hex(files.digest(values)));
        }
        let mut digest = Sha256::new_with_prefix(hash.shared.clone().finalize());
        for value in values {
            digest.update(
                hash.by_value
                    .get(*value)
                    .cloned()
                    .unwrap_or_default()
                    .finalize(),
            );
        }
        Some(to_hex(digest))
    }
}

impl<'a> PackageFiles<'a> {
    fn new(packages: &'a Packages, matches: &Matches<'a, TreeEntry>, filter: FilterId) -> Self {
        let paths = &matches.config.filters[filter].paths;
        let mut files = Vec::new();
        for group in matches.groups_with_any_status(filter) {
            let is_shared = group.matched.matches_by_patterns(paths);
            for position in group.positions.clone() {
                let nodes = (!is_shared).then(|| matches.entrances.of(position).to_vec());
                files.push((&matches.subjects[position], nodes));
            }
        }
        let named = packages
            .named_by(paths.packages.iter().copied())
            .into_iter();
        let by_value = named.map(|id| (rows::value_of(packages, id), id)).collect();
        Self {
            packages,
            by_value,
            files,
        }
    }

    fn digest(&self, values: &[&Value]) -> Sha256 {
        let ids = values.iter().filter_map(|value| self.by_value.get(*value));
        let needed = self
            .packages
            .graph
            .needed_by(&Vec::from_iter(ids.copied()), Along::All);
        let mut digest = Sha256::new();
        for (file, nodes) in &self.files {
            if nodes.as_ref().is_none_or(|nodes| needed.has_any(nodes)) {
                add(&mut digest, file);
            }
        }
        digest
    }
}

/// A path holds no NUL and the rest has a fixed length, so no two lists of files give the same bytes.
fn add(digest: &mut Sha256, file: &TreeEntry) {
    digest.update(&file.path);
    digest.update([0]);
    digest.update(file.mode.bits().to_be_bytes());
    digest.update(file.id.as_bytes());
}

fn to_hex(digest: Sha256) -> String {
    digest.finalize()[..BYTES]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
