//! Which jobs and rows run.

use std::collections::{BTreeMap, BTreeSet};

use super::PlanError;
use super::causes::{Cause, Evidence, Routed};
use super::definitions::Redefined;
use super::rows::{Source, Value, Wanted};
use super::vetoes::{self, Veto};
use crate::config::{Job, Target};
use crate::index::{JobId, PerJob};

#[derive(Default)]
pub struct JobPlan {
    /// What selected the job as a whole.
    pub whole: Option<Cause>,
    /// A job with a veto has no rows.
    pub veto: Option<Veto>,
    pub rows: Vec<RowPlan>,
    /// It belongs to another workflow, so the plan leaves it out.
    pub is_elsewhere: bool,
}

/// One row of the job's `matrix`, for one value.
pub struct RowPlan {
    pub value: Value,
    /// The row's position in the job's `rows`.
    pub row: usize,
    /// The value's parts, then the row's `id`.
    ids: Vec<String>,
    /// All of those, joined by `/`.
    name: String,
    pub state: RowState,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RowState {
    Selected(Cause),
    Unselected,
    /// Its own `if` is false, so selecting the whole job leaves it out.
    Excluded,
    Blocked(Veto),
}

/// What the jobs that run ask of one that they need.
#[derive(Clone, Default)]
struct Needed {
    whole: Option<Cause>,
    /// From jobs with the same `each`, which need only the rows of their own values.
    values: BTreeMap<Value, Cause>,
}

pub fn select(
    evidence: &Evidence,
    elsewhere: &BTreeSet<JobId>,
    redefined: &BTreeMap<JobId, Redefined>,
) -> Result<PerJob<JobPlan>, PlanError> {
    let config = evidence.config;
    let mut vetoes = vetoes::of_jobs(evidence)?;
    let routed = evidence.routed();
    let mut needed = PerJob::from(vec![Needed::default(); config.jobs.len()]);
    let mut plans: PerJob<JobPlan> = config.jobs.iter().map(|_| JobPlan::default()).collect();

    // A job is settled before those that it needs.
    for &id in config.job_order.iter().rev() {
        if elsewhere.contains(&id) {
            plans[id].is_elsewhere = true;
            continue;
        }
        if let Some(veto) = vetoes[id].take() {
            plans[id].veto = Some(veto);
            continue;
        }
        plans[id] = select_rows(id, &routed[id], &needed[id], redefined.get(&id), evidence)?;
        let job = &config.jobs[id];
        for &need in &job.needs {
            if job.each.is_some() && job.each == config.jobs[need].each {
                let values = plans[id]
                    .selected()
                    .map(|row| (row.value.clone(), Cause::NeededBy(id)));
                needed[need].values.extend(values);
            } else if plans[id].runs() {
                needed[need].whole = Some(Cause::NeededBy(id));
            }
        }
    }
    Ok(plans)
}

fn select_rows(
    id: JobId,
    routed: &Routed,
    needed: &Needed,
    redefined: Option<&Redefined>,
    evidence: &Evidence,
) -> Result<JobPlan, PlanError> {
    let job = &evidence.config.jobs[id];
    let source = Source::of(job);
    let changed = source.changed(evidence);

    // 1. What selects the job as a whole.
    let whole = evidence
        .by_condition(job.condition.as_ref())?
        .or_else(|| routed.whole_job())
        .or_else(|| needed.whole.clone())
        .or(changed.shared.map(Cause::Each))
        .or_else(|| evidence.by_full_run(job))
        .or_else(|| redefined?.cause_of_whole());

    // 2. What each row's own `if` and `only-if` say.
    let (mut own_causes, mut own_vetoes) = (Vec::new(), Vec::new());
    for row in &job.rows {
        own_causes.push(evidence.by_condition(row.condition.as_ref())?);
        own_vetoes.push(vetoes::of_condition(row.only_if.as_ref(), evidence)?);
    }

    // 3. The values that could get a row.
    let reaches_any_value = whole.is_some()
        || own_causes.iter().any(Option::is_some)
        || !routed.is_empty()
        || redefined.is_some();
    let wanted = if reaches_any_value {
        Wanted::All
    } else {
        Wanted::Changed
    };
    let mut values = source.values(job, &changed, wanted, evidence)?;
    values.extend(needed.values.keys().cloned());

    let mut rows = Vec::new();
    for value in &values {
        rows.extend((0..job.rows.len()).map(|position| RowPlan::new(value, position, job)));
    }

    // 4. A route to a value that is gone may mean one that was renamed, and nothing says which.
    let is_lost = |target: &Target| {
        target.spells_out_a_row() && !rows.iter().any(|row| row.is_named_by(target, id))
    };
    let whole = whole.or_else(|| {
        routed
            .target(is_lost)
            .map(|target| Cause::LostRow(target.text.clone()))
    });

    // 5. A state for each row.
    for plan in &mut rows {
        let (position, row) = (plan.row, &job.rows[plan.row]);
        let of_value = whole
            .as_ref()
            .or(changed.causes.get(&plan.value))
            .or(needed.values.get(&plan.value));
        let own_cause = own_causes[position].as_ref();
        let is_excluded = row.condition.is_some() && own_cause.is_none();
        let cause = if is_excluded {
            // Only a route that names the row by its id overrides its `if`.
            routed.first(|target| row.id.is_some() && plan.is_named_in_full_by(target, id))
        } else {
            let by_name = || routed.first(|target| plan.is_named_by(target, id));
            own_cause.or(of_value).cloned().or_else(by_name)
        };
        let cause = cause.or_else(|| redefined?.cause_of(plan));
        plan.state = match (&own_vetoes[position], cause) {
            (Some(veto), _) => RowState::Blocked(veto.clone()),
            (None, Some(cause)) => RowState::Selected(cause),
            (None, None) if is_excluded => RowState::Excluded,
            (None, None) => RowState::Unselected,
        };
    }
    Ok(JobPlan {
        whole,
        rows,
        ..JobPlan::default()
    })
}

impl JobPlan {
    pub fn selected(&self) -> impl Iterator<Item = &RowPlan> {
        self.rows.iter().filter(|row| row.cause().is_some())
    }

    pub fn runs(&self) -> bool {
        self.selected().next().is_some()
    }
}

impl RowPlan {
    pub fn new(value: &Value, position: usize, job: &Job) -> Self {
        // A package goes by its directory alone.
        let count = if job.is_per_package { 1 } else { value.len() };
        let parts = value.iter().take(count).map(|(_, part)| part.clone());
        let ids: Vec<String> = parts.chain(job.rows[position].id.clone()).collect();
        Self {
            value: value.clone(),
            row: position,
            name: ids.join("/"),
            ids,
            state: RowState::Unselected,
        }
    }

    /// None if it does not run.
    pub fn cause(&self) -> Option<&Cause> {
        match &self.state {
            RowState::Selected(cause) => Some(cause),
            _ => None,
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

    pub fn is_named_by(&self, target: &Target, job: JobId) -> bool {
        target.names_row(job, self.names())
    }

    /// By the row's own id, alone or after the value, and not by the value alone.
    fn is_named_in_full_by(&self, target: &Target, job: JobId) -> bool {
        let names = self.ids.last().into_iter().chain([&self.name]);
        target.names_row(job, names.map(String::as_str))
    }
}
