//! Lists the tracked files for the plans that need them.

use anyhow::{Context, Result};

use crate::plan::{Hashes, PlanError, Planner};
use crate::repo::Snapshot;

/// Runs `attempt`. If the planner turns out to need the tracked files, they are listed and it runs again.
pub fn with_tracked_files<'c, T>(
    planner: &mut Planner<'c>,
    snapshot: &'c Snapshot,
    mut attempt: impl FnMut(&mut Planner<'c>) -> Result<T, PlanError>,
) -> Result<T> {
    match attempt(planner) {
        Err(need @ PlanError::NeedsTrackedFiles { .. }) => {
            planner.track(snapshot.entries().with_context(|| need.to_string())?)?;
            Ok(attempt(planner)?)
        }
        outcome => Ok(outcome?),
    }
}

/// The hashes that the config asks for.
pub fn hashes<'c>(planner: &mut Planner<'c>, snapshot: &'c Snapshot) -> Result<Hashes> {
    if planner.config.hashes.is_empty() {
        return Ok(Hashes::default());
    }
    let files = snapshot
        .entries()
        .context("`hashes` needs the repository's files, and they cannot be listed")?;
    Ok(Hashes::new(planner.track(files)?))
}
