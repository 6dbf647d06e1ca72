//! When the changes cannot be routed, so that everything runs.

use bstr::BString;

use super::variables::Variables;
use super::{Changes, Facts, Matches};
use crate::change::Change;
use crate::config::OwnFileChange;
use crate::text::problem::Problem;

/// Why every path counts as changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FullRun {
    NoDiff(String),
    ConfigChanged(BString),
    WorkflowChanged(BString),
    Unclaimed(BString),
    Condition(String),
}

/// The files that do the routing. A change to one cannot be routed by it.
#[derive(Default)]
pub struct OwnFiles {
    /// The config, and any links on the way to it.
    pub config: Vec<String>,
    pub workflows: Vec<String>,
}

pub fn cause(facts: Facts, matches: &Matches<Change>) -> Result<Option<FullRun>, Problem> {
    let config = matches.config;
    let changes = match facts.changes {
        Changes::Known(changes) => changes,
        Changes::Unknown(reason) => return Ok(Some(FullRun::NoDiff(reason.to_owned()))),
    };
    if config.policies.own_files == OwnFileChange::RunsEverything {
        if let Some(path) = first_among(&facts.own_files.config, changes) {
            return Ok(Some(FullRun::ConfigChanged(path)));
        }
        if let Some(path) = first_among(&facts.own_files.workflows, changes) {
            return Ok(Some(FullRun::WorkflowChanged(path)));
        }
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

/// The first change to one of these files.
fn first_among(files: &[String], changes: &[Change]) -> Option<BString> {
    let change = changes
        .iter()
        .find(|change| files.iter().any(|file| change.path == *file))?;
    Some(change.path.clone())
}
