//! Which jobs and rows run.

use anyhow::{Context, Result};
use bstr::BString;
use serde_json::{Map, Value as Json};

use super::{Matches, Planner, Values, matches::CapturedValues};
use crate::engine::{
    condition::{Condition, Variable},
    config::{Job, MAX_ROWS, Row, Target},
    pattern::Captured,
};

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
    pub ids: Vec<String>,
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
    /// `job`, or `job/id` for a row that has an id.
    pub fn label(&self, job: &Job) -> String {
        std::iter::once(&job.name).chain(&self.ids).map(String::as_str).collect::<Vec<_>>().join("/")
    }

    pub fn is_named_by(&self, target: &Target, job: usize) -> bool {
        target.names_row(job, self.ids.iter().map(String::as_str).chain([self.ids.join("/").as_str()]))
    }
}

pub fn select(planner: &Planner, matches: &Matches, values: &Values, github: &Json) -> Result<Vec<JobPlan>> {
    let config = planner.config;
    let mut fired = Vec::new();
    for (route, entry) in config.routes.iter().enumerate() {
        let change = matches.first_taking(route).filter(|_| !values.full);
        if values.full || change.is_some() {
            fired.extend(entry.targets.iter().map(|target| (target, Cause::Route { route, change })));
        }
    }
    let selector = Selector { planner, matches, values, github, fired };
    let mut plans: Vec<JobPlan> = config.jobs.iter().map(|_| JobPlan::default()).collect();
    let mut needed_by = vec![None; config.jobs.len()];
    for &index in config.job_order.iter().rev() {
        plans[index] = selector.job(index, needed_by[index].map(Cause::NeededBy))?;
        if plans[index].runs() {
            config.jobs[index].needs.iter().for_each(|&needed| needed_by[needed] = Some(index));
        }
    }
    Ok(plans)
}

struct Selector<'a, 'c> {
    planner: &'a Planner<'c>,
    matches: &'a Matches<'a>,
    values: &'a Values,
    github: &'a Json,
    /// The targets of the routes that fired.
    fired: Vec<(&'a Target, Cause)>,
}

impl Selector<'_, '_> {
    fn job(&self, index: usize, needed: Option<Cause>) -> Result<JobPlan> {
        let job = &self.planner.config.jobs[index];
        let changed = job.each.map(|filter| self.matches.captured(filter)).unwrap_or_default();
        let whole = (self.holds(&job.condition)?)
            .or_else(|| self.routed(|target| target.names_whole(index)))
            .or(needed)
            .or(changed.shared.map(Cause::Each))
            .or((job.each.is_some() && self.values.full).then_some(Cause::FullRun));
        let own_causes = job.rows.iter().map(|row| self.holds(&row.condition)).collect::<Result<Vec<_>>>()?;
        let needs_every_value = whole.is_some()
            || own_causes.iter().any(Option::is_some)
            || self.routed(|target| target.jobs.contains(&index)).is_some();

        let mut rows = Vec::new();
        for value in self.values_of(job, &changed, needs_every_value)? {
            let value_changed = changed.values.get(&value).map(|witness| Cause::Each(witness.change));
            for (row, own_cause) in job.rows.iter().zip(&own_causes) {
                let mut plan = row_plan(row, &value, row.condition.is_some() && own_cause.is_none());
                // Naming a captured value selects its rows as a change would. Naming a row overrides its `if`.
                let label = plan.ids.join("/");
                let own_names = || row.id.iter().flat_map(|id| [id.as_str(), label.as_str()]);
                let is_named = |target: &Target| match plan.is_excluded {
                    true => target.names_row(index, own_names()),
                    false => plan.is_named_by(target, index),
                };
                let routed = self.routed(is_named);
                plan.cause = (own_cause.clone())
                    .or_else(|| whole.clone().or(value_changed.clone()).filter(|_| !plan.is_excluded))
                    .or(routed);
                rows.push(plan);
            }
        }
        let plan = JobPlan { whole, rows };
        match plan.selected().count() * job.shards.unwrap_or(1) {
            count if count > MAX_ROWS => Err(job.too_many_rows(count).into()),
            _ => Ok(plan),
        }
    }

    /// The captured values that get rows. A job without `each` has one, which is empty.
    fn values_of(&self, job: &Job, changed: &CapturedValues, every: bool) -> Result<Vec<Captured>> {
        let Some(filter) = job.each else { return Ok(vec![Captured::new()]) };
        let existing = changed.values.iter().filter(|(_, witness)| witness.exists).map(|(value, _)| value);
        let mut values: std::collections::BTreeSet<&Captured> = existing.collect();
        if every || values.len() < changed.values.len() {
            let context =
                || format!("the job `{}` has `each`, and the repository's files cannot be listed", job.name);
            let tracked = self.planner.tracked().with_context(context)?;
            let in_tree = self.planner.tracked_values[filter].get_or_init(|| tracked.captured(filter));
            values.extend(in_tree.values.keys().filter(|value| every || changed.values.contains_key(*value)));
        }
        Ok(values.into_iter().cloned().collect())
    }

    fn routed(&self, names: impl Fn(&Target) -> bool) -> Option<Cause> {
        self.fired.iter().find(|(target, _)| names(target)).map(|(_, cause)| cause.clone())
    }

    fn holds(&self, condition: &Option<Condition>) -> Result<Option<Cause>> {
        Ok(match condition {
            Some(condition) if condition.is_constant(true) => Some(Cause::Always),
            Some(condition) if self.values.holds(condition, self.planner.config, self.github)? => {
                Some(Cause::Condition { text: condition.text.clone(), witness: self.witness(condition) })
            }
            _ => None,
        })
    }

    /// The nearest true filter that the condition reads, itself or through true outputs.
    fn witness(&self, condition: &Condition) -> Option<(usize, BString)> {
        let mut pending: indexmap::IndexSet<Variable> = condition.variables.iter().copied().collect();
        let mut next = 0;
        while let Some(&variable) = pending.get_index(next).filter(|_| !self.values.full) {
            match variable {
                Variable::Filter(filter) if self.values.filters[filter] => {
                    return Some((filter, self.matches.first(filter)?.path.clone()));
                }
                Variable::Output(output) if self.values.outputs[output] => {
                    pending.extend(&self.planner.config.outputs[output].condition.variables);
                }
                _ => {}
            }
            next += 1;
        }
        None
    }
}

fn row_plan(row: &Row, value: &Captured, is_excluded: bool) -> RowPlan {
    let captured_fields = value.iter().map(|(name, value)| (name.clone(), Json::from(value.as_str())));
    RowPlan {
        ids: value.iter().map(|(_, value)| value.clone()).chain(row.id.clone()).collect(),
        fields: captured_fields.chain(row.fields.clone()).collect(),
        is_excluded,
        cause: None,
    }
}
