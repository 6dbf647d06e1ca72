//! Which files each filter's count and list hold.

use anyhow::{Context, Result};
use itertools::Itertools;

use crate::index::FilterId;
use crate::plan::{Plan, Planner, Tracked};
use crate::repo::Snapshot;

/// The changes, and in a full run the tracked files as well.
pub struct Listing<'a> {
    plan: &'a Plan<'a>,
    tracked: Option<&'a Tracked<'a>>,
}

impl<'a> Listing<'a> {
    pub fn new<'c: 'a>(
        plan: &'a Plan,
        planner: &'a mut Planner<'c>,
        snapshot: &'c Snapshot,
    ) -> Result<Self> {
        if plan.full.is_none() || plan.config.filters.is_empty() {
            return Ok(Self {
                plan,
                tracked: None,
            });
        }
        let files = snapshot
            .entries()
            .context("a full run lists every tracked file, and those cannot be read")?;
        Ok(Self {
            plan,
            tracked: Some(planner.track(files)?),
        })
    }

    pub fn count(&self, filter: FilterId) -> usize {
        match self.tracked {
            Some(_) => self.files(filter).count(),
            None => self.plan.matches.count(filter),
        }
    }

    /// In git's order.
    pub fn files(&self, filter: FilterId) -> impl Iterator<Item = &[u8]> {
        let changed = self
            .plan
            .matches
            .files(filter)
            .map(|change| change.path.as_slice());
        let tracked = self
            .tracked
            .into_iter()
            .flat_map(move |tracked| tracked.matches.files(filter));
        changed
            .merge(tracked.map(|file| file.path.as_slice()))
            .dedup()
    }
}
