//! First-parent history, with what each commit changed. Commits are compared a batch at a time, on all cores.

use std::{
    collections::VecDeque,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use git2::Oid;
use rayon::prelude::*;

use super::store::{Commit, Store};
use super::{Diff, Repository, Result, diff};

const COMMITS_PER_BATCH: usize = 256;
/// Once a batch holds this many changes, its other commits wait their turn.
const MOST_CHANGES_HELD: usize = 200_000;

pub struct Log<'r> {
    repository: &'r Repository,
    /// The commit after those in the batch.
    next: Option<Oid>,
    remaining: usize,
    /// A diff is absent if it could not be made ahead.
    batch: VecDeque<(Commit, Option<Diff>)>,
}

impl Repository {
    /// At most `count` commits, back from `head`. It ends with an error where a clone is cut off.
    pub fn log(&self, head: Oid, count: usize) -> Log<'_> {
        Log {
            repository: self,
            next: Some(head),
            remaining: count,
            batch: VecDeque::new(),
        }
    }
}

impl Iterator for Log<'_> {
    type Item = Result<(Commit, Diff)>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.batch.is_empty()
            && let Err(error) = self.read_batch()
        {
            return Some(Err(error));
        }
        let (commit, ready) = self.batch.pop_front()?;
        let diff = match ready {
            Some(diff) => Ok(diff),
            None => self.repository.diff(first_parent(&commit), commit.id),
        };
        Some(diff.map(|diff| (commit, diff)))
    }
}

impl Log<'_> {
    fn read_batch(&mut self) -> Result<()> {
        let mut commits = Vec::new();
        while let Some(id) = self.next
            && commits.len() < self.remaining.min(COMMITS_PER_BATCH)
        {
            self.next = None;
            match self.repository.commit(id) {
                Ok(commit) => {
                    self.next = first_parent(&commit);
                    commits.push(commit);
                }
                Err(error) if commits.is_empty() => return Err(error),
                // The last commit's own diff will say that its parent is missing.
                Err(_) => {}
            }
        }
        self.remaining -= commits.len();
        let diffs = diffs_ahead(&self.repository.store, &commits);
        self.batch.extend(commits.into_iter().zip(diffs));
        Ok(())
    }
}

fn first_parent(commit: &Commit) -> Option<Oid> {
    commit.parents.first().copied()
}

/// Each commit's parent is the next in the list, so the last is left out.
fn diffs_ahead(store: &Store, commits: &[Commit]) -> Vec<Option<Diff>> {
    let held = AtomicUsize::new(0);
    let compare = |position: usize| {
        let parent = commits.get(position + 1)?;
        if held.load(Relaxed) > MOST_CHANGES_HELD {
            return None;
        }
        let diff = diff::between(store, Some(parent.tree), commits[position].tree).ok()?;
        held.fetch_add(diff.changes.len(), Relaxed);
        Some(diff)
    };
    (0..commits.len()).into_par_iter().map(compare).collect()
}
