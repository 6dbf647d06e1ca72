//! Finds the changed files that are over the size limit.

use foldhash::HashMap;
use git2::Oid;

use super::{Diff, Repository, Result, or_reason};
use crate::config::size::{Oversized, SizeCheck, SizeLimit};

impl Repository {
    /// `diff` is the diff, or the reason why there is none.
    pub fn check_sizes<'a>(
        &self,
        diff: std::result::Result<&'a Diff, &str>,
        size: &SizeLimit,
    ) -> anyhow::Result<SizeCheck> {
        let Some(limit) = size.bytes else {
            return Ok(SizeCheck::NotApplicable);
        };
        let diff = match diff {
            Ok(diff) => diff,
            Err(_) => return Ok(SizeCheck::Skipped("there is no diff".to_owned())),
        };
        Ok(
            match or_reason(self.oversized(diff, size.subjects(&diff.changes)?, limit))? {
                Ok(oversized) => SizeCheck::Made { limit, oversized },
                Err(reason) => SizeCheck::Skipped(reason),
            },
        )
    }

    fn oversized<'a>(
        &self,
        diff: &'a Diff,
        mut subjects: Vec<usize>,
        limit: u64,
    ) -> Result<Vec<Oversized>> {
        // Each blob that left a path may turn up at one other. A change of mode leaves and arrives at once.
        let mut moved: HashMap<&Oid, usize> = HashMap::default();
        for old in diff
            .contents
            .iter()
            .filter(|contents| contents.old != contents.new)
            .filter_map(|c| c.old.as_ref())
        {
            *moved.entry(old).or_default() += 1;
        }
        subjects.retain(|&index| {
            let contents = &diff.contents[index];
            let Some(new) = contents.new.filter(|&new| contents.old != Some(new)) else {
                return false;
            };
            moved
                .get_mut(&new)
                .filter(|count| **count > 0)
                .map(|count| *count -= 1)
                .is_none()
        });
        let in_git = subjects
            .iter()
            .map(|&index| &diff.contents[index])
            .filter(|c| c.size_on_disk.is_none());
        self.fetch_blobs(in_git.filter_map(|contents| contents.new))?;

        let mut oversized = Vec::new();
        for index in subjects {
            let contents = &diff.contents[index];
            let size = match (contents.size_on_disk, contents.new) {
                (None, Some(blob)) => self.store.size(blob)?,
                (size, _) => size.unwrap_or(0),
            };
            if size > limit {
                oversized.push(Oversized {
                    path: diff.changes[index].path.clone(),
                    bytes: size,
                });
            }
        }
        Ok(oversized)
    }
}
