//! What the planner knows of the files in the commit under test.

use std::collections::{BTreeMap, BTreeSet};

use super::Matches;
use super::rows::{self, Value};
use crate::index::FilterId;
use crate::tree::TreeEntry;

pub struct Tracked<'c> {
    pub matches: Matches<'c, TreeEntry>,
    /// For the filters that an `each` names.
    values: BTreeMap<FilterId, BTreeSet<Value>>,
}

impl<'c> Tracked<'c> {
    pub fn new(matches: Matches<'c, TreeEntry>) -> Self {
        let mut values = BTreeMap::new();
        for filter in matches.config.jobs.iter().filter_map(|job| job.each) {
            values
                .entry(filter)
                .or_insert_with(|| rows::values_in_tree(&matches, filter));
        }
        Self { matches, values }
    }

    /// The values that a filter of `each` has.
    pub fn values(&self, filter: FilterId) -> impl Iterator<Item = &Value> {
        self.values.get(&filter).into_iter().flatten()
    }
}
