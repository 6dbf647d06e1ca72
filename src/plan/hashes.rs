//! `hashes`: a digest of the files that a filter matches, for cache keys and image tags.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::Tracked;
use super::rows::{self, Value};
use crate::index::FilterId;
use crate::tree::TreeEntry;

/// A hash is the first half of a SHA-256, which is 32 hex digits.
const BYTES: usize = 16;

#[derive(Default)]
pub struct Hashes(BTreeMap<FilterId, FilterHashes>);

#[derive(Default)]
struct FilterHashes {
    all: Sha256,
    /// Of the files that belong to every value of `each`, and of those that belong to one.
    shared: Sha256,
    by_value: BTreeMap<Value, Sha256>,
}

impl Hashes {
    pub fn new(tracked: &Tracked) -> Self {
        let matches = &tracked.matches;
        let mut hashes = BTreeMap::new();
        for &filter in &matches.config.hashes {
            let mut hash = FilterHashes::default();
            for group in matches.groups_with_any_status(filter) {
                for file in &matches.subjects[group.positions.clone()] {
                    add(&mut hash.all, file);
                }
            }
            if matches
                .config
                .jobs
                .iter()
                .any(|job| job.each == Some(filter))
            {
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
