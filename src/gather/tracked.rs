//! Lists the tracked files for the plans that need them.

use anyhow::{Context, Result};

use super::Graphs;
use crate::plan::{Hashes, PlanError, Planner, Tracked};

/// Runs `attempt`. If the planner turns out to need the tracked files, they are listed and it runs again.
pub fn with_tracked_files<'c, T>(
    planner: &mut Planner<'c>,
    graphs: &'c Graphs,
    mut attempt: impl FnMut(&mut Planner<'c>) -> Result<T, PlanError>,
) -> Result<T> {
    match attempt(planner) {
        Err(need @ PlanError::NeedsTrackedFiles { .. }) => {
            track(planner, graphs, &need.to_string())?;
            Ok(attempt(planner)?)
        }
        outcome => Ok(outcome?),
    }
}

/// The hashes that the config asks for.
pub fn hashes<'c>(planner: &mut Planner<'c>, graphs: &'c Graphs) -> Result<Hashes<'c>> {
    if planner.config.hashes.is_empty() {
        return Ok(Hashes::default());
    }
    let failure = "`hashes` needs the repository's files, and they cannot be listed";
    Ok(Hashes::new(track(planner, graphs, failure)?))
}

/// Gives the planner the files under test. `failure` says what is lost if they cannot be read.
pub fn track<'p, 'c>(
    planner: &'p mut Planner<'c>,
    graphs: &'c Graphs,
    failure: &str,
) -> Result<&'p Tracked<'c>> {
    let files = graphs.head.entries().context(failure.to_owned())?;
    let packages = graphs.of_head().context(failure.to_owned())?;
    Ok(planner.track(files, packages)?)
}
