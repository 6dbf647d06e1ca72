//! When the changes cannot be routed, so that everything runs.

use bstr::BString;

use super::variables::Variables;
use super::{Changes, Facts, Matches, OwnFiles};
use crate::change::Change;
use crate::config::OwnFileChange;
use crate::text::problem::Problem;
use crate::workflow::Footprint;

/// Why every path counts as changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FullRun {
    NoDiff(String),
    ConfigChanged(BString),
    WorkflowChanged(BString),
    UnreadableWorkflow(String),
    Unclaimed(BString),
    Condition(String),
}

pub fn cause(facts: Facts, matches: &Matches<Change>) -> Result<Option<FullRun>, Problem> {
    let config = matches.config;
    let changes = match facts.changes {
        Changes::Known(changes) => changes,
        Changes::Unknown(reason) => return Ok(Some(FullRun::NoDiff(reason.to_owned()))),
    };
    if config.policies.own_files == OwnFileChange::RunsEverything
        && let Some(cause) = by_own_files(facts.own_files, changes)
    {
        return Ok(Some(cause));
    }
    if !config.jobs.is_empty()
        && let Some(change) = matches.unclaimed().next()
    {
        return Ok(Some(FullRun::Unclaimed(change.path.clone())));
    }
    if let Some(condition) = &config.full
        && Variables::of_changes(matches, facts.github)?.holds(condition, config, facts.github)?
    {
        return Ok(Some(FullRun::Condition(condition.text().to_owned())));
    }
    Ok(None)
}

fn by_own_files(own_files: &OwnFiles, changes: &[Change]) -> Option<FullRun> {
    let first_in = |footprint: &Footprint| {
        let change = changes
            .iter()
            .find(|change| footprint.contains(&change.path))?;
        Some(change.path.clone())
    };
    if let Some(path) = first_in(&Footprint::of_files(&own_files.config)) {
        return Some(FullRun::ConfigChanged(path));
    }
    if let Some(path) = first_in(&Footprint::of_files(&own_files.workflows))
        .or_else(|| first_in(&own_files.routing))
    {
        return Some(FullRun::WorkflowChanged(path));
    }
    let problem = own_files.routing.unreadable.as_ref()?;
    Some(FullRun::UnreadableWorkflow(problem.message.clone()))
}
