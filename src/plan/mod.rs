//! The planner: from a config and a set of changes to what runs, and why.

mod examples;
mod explain;
mod matches;
mod selection;
mod wire;

use std::cell::{OnceCell, RefCell};

use anyhow::Result;
use bstr::BString;
use serde_json::Value as Json;

pub use self::{
    matches::Matches,
    selection::{Cause, JobPlan, RowPlan},
    wire::{FORMAT, PlanObject},
};
use crate::change::Change;
use crate::config::Config;
use crate::expression::{Condition, Truths, Variable};
use crate::pattern::matcher::Matcher;
use crate::text::problem::Problem;

/// What one plan is made from.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    /// The changes, or the reason why there is no complete diff.
    pub changes: Result<&'a [Change], &'a str>,
    pub own_files: &'a OwnFiles,
    pub github: &'a Json,
}

/// The files that do the routing. A change to one cannot be routed by it.
#[derive(Default)]
pub struct OwnFiles {
    /// The config, and if that is a link, the file that it leads to.
    pub config: Vec<String>,
    pub workflows: Vec<String>,
}

/// Why every path counts as changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FullRun {
    NoDiff(String),
    ConfigChanged(BString),
    WorkflowChanged(BString),
    Unclaimed(BString),
    Condition(String),
}

pub struct Plan<'a> {
    pub config: &'a Config,
    pub full: Option<FullRun>,
    /// What really changed, even in a full run.
    pub matches: Matches<'a>,
    pub values: Values,
    pub jobs: Vec<JobPlan>,
}

/// The booleans that conditions read, in the config's order.
pub struct Values {
    pub filters: Vec<bool>,
    only: Vec<bool>,
    pub outputs: Vec<bool>,
    full: bool,
}

pub struct Planner<'c> {
    pub config: &'c Config,
    matcher: RefCell<Matcher<'c>>,
    /// Lists the tracked files. Most plans never ask, and asking may take a fetch.
    list_tracked: &'c dyn Fn() -> Result<Vec<Change>>,
    tracked: OnceCell<Matches<'c>>,
}

impl<'c> Planner<'c> {
    pub fn new(config: &'c Config, list_tracked: &'c dyn Fn() -> Result<Vec<Change>>) -> Self {
        Self {
            config,
            matcher: RefCell::new(Matcher::new(config.path_lists())),
            list_tracked,
            tracked: OnceCell::new(),
        }
    }

    pub fn plan<'a>(&self, situation: Situation<'a>) -> Result<Plan<'a>>
    where
        'c: 'a,
    {
        let config = self.config;
        let matches = Matches::new(
            config,
            situation.changes.unwrap_or_default().into(),
            &self.matcher,
        )?;
        let mut full = forced_full_run(situation, &matches);
        let mut values = Values::new(&matches, full.is_some(), situation.github)?;
        if let (None, Some(condition)) = (&full, &config.full)
            && values.holds(condition, config, situation.github)?
        {
            full = Some(FullRun::Condition(condition.text().to_owned()));
            values = Values::new(&matches, true, situation.github)?;
        }
        let jobs = selection::select(self, &matches, &values, situation.github)?;
        Ok(Plan {
            config,
            full,
            matches,
            values,
            jobs,
        })
    }

    /// The tracked files, matched as if each had changed.
    pub fn tracked(&self) -> Result<&Matches<'c>> {
        if let Some(tracked) = self.tracked.get() {
            return Ok(tracked);
        }
        let tracked = Matches::new(self.config, (self.list_tracked)()?.into(), &self.matcher)?;
        Ok(self.tracked.get_or_init(|| tracked))
    }
}

fn forced_full_run(situation: Situation, matches: &Matches) -> Option<FullRun> {
    let changes = match situation.changes {
        Ok(changes) => changes,
        Err(reason) => return Some(FullRun::NoDiff(reason.to_owned())),
    };
    let changed = |paths: &[String]| {
        let change = changes
            .iter()
            .find(|change| paths.iter().any(|path| change.path == *path))?;
        Some(change.path.clone())
    };
    let unclaimed = || {
        matches
            .unclaimed()
            .next()
            .filter(|_| !matches.config.jobs.is_empty())
    };
    (changed(&situation.own_files.config).map(FullRun::ConfigChanged))
        .or_else(|| changed(&situation.own_files.workflows).map(FullRun::WorkflowChanged))
        .or_else(|| unclaimed().map(|change| FullRun::Unclaimed(change.path.clone())))
}

impl Values {
    fn new(matches: &Matches, full: bool, github: &Json) -> Result<Self, Problem> {
        let (config, filters) = (matches.config, 0..matches.config.filters.len());
        let mut values = Self {
            filters: filters
                .clone()
                .map(|filter| full || matches.count(filter) > 0)
                .collect(),
            only: filters
                .map(|filter| !full && matches.is_only(filter))
                .collect(),
            outputs: vec![false; config.outputs.len()],
            full,
        };
        for &index in &config.output_order {
            values.outputs[index] =
                values.holds(&config.outputs[index].condition, config, github)?;
        }
        Ok(values)
    }

    fn holds(
        &self,
        condition: &Condition,
        config: &Config,
        github: &Json,
    ) -> Result<bool, Problem> {
        let value_of = |variable| match variable {
            Variable::Filter(index) => self.filters[usize::from(index)],
            Variable::Only(index) => self.only[usize::from(index)],
            Variable::Output(index) => self.outputs[usize::from(index)],
            Variable::Full => self.full,
        };
        condition.holds(&Truths {
            names: &config.names,
            value_of: &value_of,
            github,
        })
    }
}
