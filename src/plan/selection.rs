//! Which jobs and rows run.

use anyhow::{Context, Result, bail};
use bstr::BString;
use serde_json::{Map, Value as Json};

use super::matches::CapturedValues;
use super::{Matches, Planner, Values};
use crate::config::{Job, MAX_ROWS, Row, Target};
use crate::expression::{Condition, Variable};
use crate::pattern::Captured;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    Always,
    /// The change that took the route, by its index. In a full run there is none.
    Route {
        route: usize,
        change: Option<usize>,
    },
    /// The condition, and a filter in it with a path that matches the filter.
    Condition {
        text: String,
        witness: Option<(usize, BString)>,
    },
    NeededBy(usize),
    /// A change, by its index, that matches the filter of `each`.
    Each(usize),
    FullRun,
}

#[derive(Default)]
pub struct JobPlan {
    /// What selected the job as a whole.
    pub whole: Option<Cause>,
    pub rows: Vec<RowPlan>,
}

pub struct RowPlan {
    /// The captured values, then the row's `id`.
    ids: Vec<String>,
    /// All of those, joined by `/`.
    name: String,
    pub fields: Map<String, Json>,
    /// Its own `if` is false, so selecting the whole job leaves it out.
    pub is_excluded: bool,
    /// None if it does not run.
    pub cause: Option<Cause>,
}

impl JobPlan {
    pub fn selected(&self) -> impl Iterator<Item = &RowPlan> {
        self.rows.iter().filter(|row| row.cause.is_some())
    }

    pub fn runs(&self) -> bool {
        self.selected().next().is_some()
    }
}

impl RowPlan {
    pub fn new(row: &Row, value: &Captured, is_excluded: bool) -> Self {
        let ids: Vec<String> = value
            .iter()
            .map(|(_, value)| value.clone())
            .chain(row.id.clone())
            .collect();
        let captured_fields = value
            .iter()
            .map(|(name, value)| (name.clone(), Json::from(value.as_str())));
        let fields = captured_fields.chain(row.fields.clone()).collect();
        Self {
            name: ids.join("/"),
            ids,
            fields,
            is_excluded,
            cause: None,
        }
    }

    /// `job`, or `job/id` for a row that has an id.
    pub fn label(&self, job: &Job) -> String {
        if self.ids.is_empty() {
            job.name.clone()
        } else {
            format!("{}/{}", job.name, self.name)
        }
    }

    /// What a route may call the row.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.ids.iter().chain([&self.name]).map(String::as_str)
    }

    pub fn is_named_by(&self, target: &Target, job: usize) -> bool {
        target.names_row(job, self.names())
    }
}

pub fn select(
    planner: &Planner,
    matches: &Matches,
    values: &Values,
    github: &Json,
) -> Result<Vec<JobPlan>> {
    let config = planner.config;
    let mut fired = vec![Vec::new(); config.jobs.len()];
    for (route, entry) in config.routes.iter().enumerate() {
        let change = matches.first_taking(route).filter(|_| !values.full);
        for target in entry
            .targets
            .iter()
            .filter(|_| values.full || change.is_some())
        {
            target
                .jobs
                .iter()
                .for_each(|&job| fired[job].push((target, Cause::Route { route, change })));
        }
    }
    let selector = Selector {
        planner,
        matches,
        values,
        github,
        fired,
    };
    let mut plans: Vec<JobPlan> = config.jobs.iter().map(|_| JobPlan::default()).collect();
    let mut needed_by = vec![None; config.jobs.len()];
    for &index in config.job_order.iter().rev() {
        plans[index] = selector.job(index, needed_by[index].map(Cause::NeededBy))?;
        if plans[index].runs() {
            config.jobs[index]
                .needs
                .iter()
                .for_each(|&needed| needed_by[needed] = Some(index));
        }
    }
    Ok(plans)
}

struct Selector<'a, 'c> {
    planner: &'a Planner<'c>,
    matches: &'a Matches<'a>,
    values: &'a Values,
    github: &'a Json,
    /// For each job, the targets that name it in the routes that fired.
    fired: Vec<Vec<(&'a Target, Cause)>>,
}

impl Selector<'_, '_> {
    fn job(&self, index: usize, needed: Option<Cause>) -> Result<JobPlan> {
        let job = &self.planner.config.jobs[index];
        let changed = job
            .each
            .map(|filter| self.matches.captured(filter))
            .unwrap_or_default();
        let whole = (self.holds(&job.condition)?)
            .or_else(|| self.routed(index, |target| target.rows.is_none()))
            .or(needed)
            .or(changed.shared.map(Cause::Each))
            .or((job.each.is_some() && self.values.full).then_some(Cause::FullRun));
        let own_causes = job
            .rows
            .iter()
            .map(|row| self.holds(&row.condition))
            .collect::<Result<Vec<_>>>()?;
        let needs_every_value = whole.is_some()
            || own_causes.iter().any(Option::is_some)
            || !self.fired[index].is_empty();

        let mut rows = Vec::new();
        for value in self.values_of(job, &changed, needs_every_value)? {
            let by_value = whole.clone().or(changed
                .values
                .get(&value)
                .map(|witness| Cause::Each(witness.change)));
            for (row, own_cause) in job.rows.iter().zip(&own_causes) {
                let mut plan =
                    RowPlan::new(row, &value, row.condition.is_some() && own_cause.is_none());
                plan.cause = if plan.is_excluded {
                    // Only a route that names the row by its id overrides its `if`.
                    let own_names = || {
                        row.id
                            .iter()
                            .flat_map(|id| [id.as_str(), plan.name.as_str()])
                    };
                    self.routed(index, |target| target.names_row(index, own_names()))
                } else {
                    own_cause
                        .clone()
                        .or(by_value.clone())
                        .or_else(|| self.routed(index, |target| plan.is_named_by(target, index)))
                };
                rows.push(plan);
            }
        }
        if let Some(change) = changed.shared.map(|change| &self.matches.changes[change])
            && change.is_submodule
            && rows.is_empty()
        {
            bail!(
                "the values of the job `{}` are inside the submodule {}, where they cannot be listed; use `matrix`",
                job.name,
                change.path
            );
        }
        let plan = JobPlan { whole, rows };
        match plan.selected().count() * job.shards.unwrap_or(1) {
            count if count > MAX_ROWS => Err(job.too_many_rows(count).into()),
            _ => Ok(plan),
        }
    }

    /// The captured values that get rows. A job without `each` has one, which is empty.
    fn values_of(&self, job: &Job, changed: &CapturedValues, every: bool) -> Result<Vec<Captured>> {
        let Some(filter) = job.each else {
            return Ok(vec![Captured::new()]);
        };
        let existing = changed
            .values
            .iter()
            .filter(|(_, witness)| witness.exists)
            .map(|(value, _)| value);
        let mut values: std::collections::BTreeSet<&Captured> = existing.collect();
        if every || values.len() < changed.values.len() {
            let context = || {
                format!(
                    "the job `{}` has `each`, and the repository's files cannot be listed",
                    job.name
                )
            };
            let in_tree = self
                .planner
                .tracked()
                .with_context(context)?
                .captured_with_any_status(filter);
            values.extend(
                in_tree
                    .values
                    .keys()
                    .filter(|value| every || changed.values.contains_key(*value)),
            );
        }
        Ok(values.into_iter().cloned().collect())
    }

    fn routed(&self, job: usize, names: impl Fn(&Target) -> bool) -> Option<Cause> {
        self.fired[job]
            .iter()
            .find(|(target, _)| names(target))
            .map(|(_, cause)| cause.clone())
    }

    fn holds(&self, condition: &Option<Condition>) -> Result<Option<Cause>> {
        Ok(match condition {
            Some(condition) if condition.is_constant(true) => Some(Cause::Always),
            Some(condition)
                if self
                    .values
                    .holds(condition, self.planner.config, self.github)? =>
            {
                Some(Cause::Condition {
                    text: condition.text().to_owned(),
                    witness: self.witness(condition),
                })
            }
            _ => None,
        })
    }

    /// The nearest true filter that the condition reads, itself or through true outputs.
    fn witness(&self, condition: &Condition) -> Option<(usize, BString)> {
        let mut pending: indexmap::IndexSet<Variable> =
            condition.variables.iter().copied().collect();
        let mut next = 0;
        while let Some(&variable) = pending.get_index(next).filter(|_| !self.values.full) {
            match variable {
                Variable::Filter(filter) if self.values.filters[usize::from(filter)] => {
                    let filter = usize::from(filter);
                    return Some((filter, self.matches.first(filter)?.path.clone()));
                }
                Variable::Output(output) if self.values.outputs[usize::from(output)] => {
                    pending.extend(
                        &self.planner.config.outputs[usize::from(output)]
                            .condition
                            .variables,
                    );
                }
                _ => {}
            }
            next += 1;
        }
        None
    }
}
