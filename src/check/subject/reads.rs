//! What the expressions of a run make of the plan.

use super::outputs::Meaning;
use super::routed::{Planned, Routed};
use crate::config::Output;
use crate::expression::{Expr, Value as Evaluation};
use crate::index::JobId;
use crate::workflow::{DeadEnd, OutputRead, RunJob, Term};

/// Whether a term reads some part of the plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Yes,
    /// It reads the plan in a way that is not followed, or that is reported as broken already.
    Unclear,
    No,
}

impl<'a> Routed<'a> {
    pub fn is_from_planner(&self, read: &OutputRead<'a>) -> bool {
        read.step == self.planner.step
    }

    /// None for a read of another step, or of something that the planner lacks.
    pub fn meaning(&self, read: &OutputRead<'a>) -> Option<Meaning> {
        if !self.is_from_planner(read) {
            return None;
        }
        self.outputs.meaning(read).ok()
    }

    /// Whether a read that leads nowhere was on its way to the planner.
    pub fn was_meant_for_planner(&self, dead_end: &DeadEnd<'a>) -> bool {
        let planner = &self.planner.step;
        match dead_end {
            DeadEnd::JobNotNeeded { job, .. } | DeadEnd::JobLacksOutput { job, .. } => {
                self.holds_planner(job)
            }
            DeadEnd::ActionLacksOutput { step, .. } => {
                planner.with_users().any(|user| user == step)
            }
            DeadEnd::NoSuchStep { job, user, .. } => {
                *job == planner.job
                    && planner
                        .with_users()
                        .any(|step| step.user.as_deref() == user.as_ref())
            }
            DeadEnd::FieldOfText { read, .. } => self.is_from_planner(read),
        }
    }

    pub fn reading(&self, term: &Term<'a>, is_wanted: impl Fn(Meaning) -> bool) -> Reading {
        if term
            .reads()
            .filter_map(|read| self.meaning(read))
            .any(is_wanted)
        {
            Reading::Yes
        } else if term.walk().any(|part| self.is_unclear(part)) {
            Reading::Unclear
        } else {
            Reading::No
        }
    }

    /// Whether a term reads the plan's decision on this job.
    pub fn reading_of_entry(&self, term: &Term<'a>, job: JobId) -> Reading {
        self.reading(term, |meaning| meaning == Meaning::Output(Output::Run(job)))
    }

    /// Whether a term holds when the plan does, or does not, select the job. None if that takes more to tell.
    pub fn truth_if(&self, term: &Term<'a>, job: JobId, is_selected: bool) -> Option<bool> {
        term.truth(&|part| match part {
            Term::Output(read) if self.meaning(read) == Some(Meaning::Output(Output::Run(job))) => {
                Some(match read.is_text {
                    true => Evaluation::String(is_selected.to_string()),
                    false => Evaluation::Boolean(is_selected),
                })
            }
            _ => None,
        })
    }

    /// What decides whether a planned job runs: its `if`, and those of the jobs that call it with the plan in hand.
    pub fn condition_of(&self, planned: &Planned<'a>) -> Term<'a> {
        let deciders = planned
            .job
            .with_callers()
            .take_while(|job| !self.holds_planner(job));
        let conditions = deciders.filter_map(|job| Some(job.trace(job.value.get("if")?)));
        let always = Term::Constant(Evaluation::Boolean(true));
        Term::All(conditions.chain([always]).collect())
    }

    /// Whether a part of a job's `if` can skip the job for a reason that the plan knows nothing of.
    pub fn is_extra(&self, job: &RunJob<'a>, part: &Expr) -> bool {
        let Some(condition) = job.value.get("if") else {
            return false;
        };
        let term = job.trace_part(condition, part);
        let reading = self
            .planned(job)
            .map(|planned| self.reading_of_entry(&term, planned.id));
        !part.is_about_status()
            && reading.is_none_or(|reading| reading == Reading::No)
            && !term.is_always_true()
    }

    /// Whether the job's `if` reads the plan of another config, which shares the gate.
    pub fn follows_another_planner(&self, job: &RunJob<'a>) -> bool {
        let Some(condition) = job.value.get("if") else {
            return false;
        };
        let is_other_plan = |read: &OutputRead<'a>| {
            self.other_planners
                .iter()
                .any(|other| other.step == read.step)
        };
        job.trace(condition).reads().any(is_other_plan)
    }

    fn is_unclear(&self, part: &Term<'a>) -> bool {
        match part {
            Term::DeadEnd(dead_end, _) => self.was_meant_for_planner(dead_end),
            Term::Output(read) if self.is_from_planner(read) => {
                matches!(self.meaning(read), None | Some(Meaning::Everything))
            }
            // A script that is given the plan can work anything out from it.
            Term::Output(read) => {
                let given = read.step.trace_all();
                given
                    .iter()
                    .flat_map(Term::reads)
                    .any(|read| self.is_from_planner(read))
            }
            _ => false,
        }
    }
}
