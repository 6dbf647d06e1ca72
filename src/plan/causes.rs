//! What can select a job or a row: a condition, a route, a need, a changed value, or a full run.

use std::rc::Rc;

use bstr::BString;
use foldhash::HashSet;
use serde_json::Value as Json;

use super::variables::Variables;
use super::{Affected, Matches, Tracked};
use crate::change::Change;
use crate::config::{Config, Job, Target};
use crate::expression::{Condition, Possible, Variable};
use crate::index::{FilterId, JobId, PerJob, RouteId};
use crate::packages::Chain;
use crate::reachable::reachable;
use crate::text::problem::Problem;

/// Why a job or a row runs. A change is known by its position in the plan's `matches`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Always,
    Route {
        route: RouteId,
        change: usize,
    },
    /// The condition, and a filter in it with a path that matches the filter.
    Condition {
        text: String,
        witness: Option<(FilterId, BString)>,
    },
    /// A condition that depends on which files changed inside a submodule.
    PossibleCondition(String),
    NeededBy(JobId),
    /// A change that matches the filter of `each`.
    Each(usize),
    /// A change that affects the row's package.
    Package(Chain),
    /// A change to a workflow or an action that the job uses.
    Definition(usize),
    /// Such a file could not be read, for this reason, so what it uses may have changed.
    UnreadableDefinition(String),
    /// A route names this row of an `each` job, and there is no such value.
    LostRow(String),
    FullRun,
}

/// All that selection goes by.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub config: &'a Config,
    pub matches: &'a Matches<'a, Change>,
    pub affected: &'a Affected,
    pub variables: &'a Variables,
    pub tracked: Option<&'a Tracked<'a>>,
    pub github: &'a Json,
}

/// The targets that name one job in the routes that fired.
#[derive(Clone, Default)]
pub struct Routed<'a>(Vec<(&'a Target, Cause)>);

impl Routed<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn whole_job(&self) -> Option<Cause> {
        self.first(|target| target.rows.is_none())
    }

    pub fn target(&self, is_it: impl Fn(&Target) -> bool) -> Option<&Target> {
        self.0
            .iter()
            .map(|(target, _)| *target)
            .find(|target| is_it(target))
    }

    pub fn first(&self, is_it: impl Fn(&Target) -> bool) -> Option<Cause> {
        let (_, cause) = self.0.iter().find(|(target, _)| is_it(target))?;
        Some(cause.clone())
    }
}

impl<'a> Evidence<'a> {
    /// A route fires when a change takes it, and in a full run.
    pub fn routed(&self) -> PerJob<Routed<'a>> {
        let mut routed = PerJob::from(vec![Routed::default(); self.config.jobs.len()]);
        let mut seen = HashSet::default();
        for (id, route) in self.config.routes.iter_enumerated() {
            let cause = match self.matches.first_taking(id) {
                _ if self.variables.full => Cause::FullRun,
                Some(change) => Cause::Route { route: id, change },
                None => continue,
            };
            for target in route
                .targets
                .iter()
                .filter(|target| seen.insert(Rc::as_ptr(target)))
            {
                for &job in &target.jobs {
                    routed[job].0.push((target, cause.clone()));
                }
            }
        }
        routed
    }

    /// The cause that an `if` gives, if there is one and it holds.
    pub fn by_condition(&self, condition: Option<&Condition>) -> Result<Option<Cause>, Problem> {
        let Some(condition) = condition else {
            return Ok(None);
        };
        if condition.is_constant(true) {
            return Ok(Some(Cause::Always));
        }
        let text = || condition.text().to_owned();
        let cause = match self
            .variables
            .possible(condition, self.config, self.github)?
        {
            Possible::Only(false) => return Ok(None),
            Possible::Only(true) => Cause::Condition {
                text: text(),
                witness: self.witness(condition),
            },
            Possible::Either if self.variables.full => Cause::FullRun,
            Possible::Either => Cause::PossibleCondition(text()),
        };
        Ok(Some(cause))
    }

    /// A full run selects all of a job that some change reaches, or that nothing names. Any other job follows
    /// its `if`, or the jobs that need it.
    pub fn by_full_run(&self, job: &Job) -> Option<Cause> {
        let follows_changes = job.is_routed || job.each.is_some();
        let is_unnamed = job.condition.is_none() && !job.is_needed;
        (self.variables.full && (follows_changes || is_unnamed)).then_some(Cause::FullRun)
    }

    /// The nearest true filter that the condition reads, itself or through true outputs.
    fn witness(&self, condition: &Condition) -> Option<(FilterId, BString)> {
        if self.variables.full {
            return None;
        }
        let read_through = |variable: &Variable| match *variable {
            Variable::Output(output) if self.variables.outputs[output] => Vec::from_iter(
                self.config.outputs[output]
                    .condition
                    .variables
                    .iter()
                    .copied(),
            ),
            _ => Vec::new(),
        };
        let variables = reachable(condition.variables.iter().copied(), read_through);
        variables.into_iter().find_map(|variable| match variable {
            Variable::Filter(filter) => Some((filter, self.matches.first(filter)?.path.clone())),
            _ => None,
        })
    }
}
