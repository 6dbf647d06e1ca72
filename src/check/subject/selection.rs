//! What can be proved about which jobs a config selects, whatever changes.

use std::rc::Rc;

use foldhash::HashSet;
use indexmap::IndexSet;
use serde_json::Value as Json;

use crate::config::{Config, Job, Target};
use crate::expression::{Condition, Expr, Possible, Prover, Variable};
use crate::index::{JobId, PerJob, PerOutput};

pub struct Selection<'a> {
    config: &'a Config,
    prover: Prover<'a>,
    /// For each job, those that need it directly.
    dependants: PerJob<Vec<JobId>>,
    /// The routes' `run` lists, each once.
    run_lists: Vec<&'a [Rc<Target>]>,
}

impl<'a> Selection<'a> {
    pub fn new(config: &'a Config) -> Self {
        let mut dependants = PerJob::from(vec![Vec::new(); config.jobs.len()]);
        for (id, job) in config.jobs.iter_enumerated() {
            for &need in &job.needs {
                dependants[need].push(id);
            }
        }
        let mut seen = HashSet::default();
        let mut run_lists: Vec<_> = config
            .routes
            .iter()
            .map(|route| &route.targets[..])
            .collect();
        run_lists.retain(|list| seen.insert(list.iter().map(Rc::as_ptr).collect::<Vec<_>>()));
        let outputs = config.outputs.iter().map(|output| &output.condition.tree);
        Self {
            config,
            prover: Prover::new(&config.names, outputs.collect()),
            dependants,
            run_lists,
        }
    }

    /// Whether `only-if` sees to it that `condition` holds whenever the job runs.
    pub fn guarantees(&self, job: JobId, condition: &Expr) -> bool {
        self.prover.follows_from(&self.guards(job), condition)
    }

    /// Whether `needed` is sure to run whenever a route, a condition, `each` or a need selects `job`.
    pub fn runs_whenever(&self, needed: JobId, job: JobId) -> bool {
        let jobs = &self.config.jobs;
        if jobs[needed].always_runs()
            || (jobs[job].needs.contains(&needed) && runs_when_needed(&jobs[needed]))
        {
            return true;
        }
        // When one of these runs, so does `needed`.
        let pullers = self.with_dependants(needed, runs_when_needed);
        let guards = self.guards(job);
        let mut selectors = self.with_dependants(job, |_| true).into_iter();
        selectors.all(|selector| {
            pullers.contains(&selector) || self.selects_one_of(&pullers, selector, &guards)
        })
    }

    /// The values that a condition can have on this event, whatever has changed. Either, if it fails there.
    pub fn possible(&self, condition: &Condition, github: &Json) -> Possible {
        let config = self.config;
        let evaluate = |condition: &Condition, outputs: &PerOutput<Possible>| {
            let value_of = |variable| match variable {
                Variable::Output(output) => outputs[output],
                _ => Possible::Either,
            };
            condition
                .possible(&config.names, &value_of, github)
                .unwrap_or(Possible::Either)
        };
        let mut outputs = PerOutput::from(vec![Possible::Either; config.outputs.len()]);
        for &output in &config.output_order {
            outputs[output] = evaluate(&config.outputs[output].condition, &outputs);
        }
        evaluate(condition, &outputs)
    }

    /// Whether each thing that selects `job` by itself also runs one of `others`, given these facts.
    fn selects_one_of(&self, others: &IndexSet<JobId>, job: JobId, facts: &[&Expr]) -> bool {
        let jobs = &self.config.jobs;
        let is_unblocked = |other: JobId, facts: &[&Expr]| {
            let follows = |guard: &Expr| self.prover.follows_from(facts, guard);
            let mut row_guards = jobs[other].rows.iter().map(|row| row.only_if.as_ref());
            self.guards(other).into_iter().all(follows)
                && row_guards.any(|guard| guard.is_none_or(|guard| follows(&guard.tree)))
        };
        let others = || others.iter().copied();

        let each = jobs[job].each;
        let by_each = each.is_none()
            || others().any(|other| jobs[other].each == each && is_unblocked(other, facts));
        let by_route = |list: &&[Rc<Target>]| {
            let names = |job: JobId| list.iter().any(|target| target.names(job));
            !names(job) || others().any(|other| names(other) && is_unblocked(other, facts))
        };
        let by_condition = |own: &Condition| {
            let facts = [facts, &[&own.tree]].concat();
            others().any(|other| {
                let mut conditions = selecting_conditions(&jobs[other]);
                conditions.any(|theirs| self.prover.follows_from(&facts, &theirs.tree))
                    && is_unblocked(other, &facts)
            })
        };
        let is_always_selected = |other: JobId| {
            let is_constant = jobs[other]
                .condition
                .as_ref()
                .is_some_and(|condition| condition.is_constant(true));
            is_constant && runs_when_needed(&jobs[other]) && is_unblocked(other, facts)
        };
        others().any(is_always_selected)
            || by_each
                && self.run_lists.iter().all(by_route)
                && selecting_conditions(&jobs[job]).all(by_condition)
    }

    /// The `only-if` of the job and of all that it needs.
    fn guards(&self, job: JobId) -> Vec<&'a Expr> {
        let jobs = &self.config.jobs;
        let blockable = reachable(job, |job| {
            let needs = jobs[job].needs.iter().copied();
            needs.filter(|&need| jobs[need].can_be_blocked).collect()
        });
        blockable
            .iter()
            .filter_map(|&job| Some(&jobs[job].only_if.as_ref()?.tree))
            .collect()
    }

    /// The job and those that need it, directly or through jobs that `passes` accepts.
    fn with_dependants(&self, job: JobId, passes: impl Fn(&Job) -> bool) -> IndexSet<JobId> {
        reachable(job, |job| match passes(&self.config.jobs[job]) {
            true => self.dependants[job].clone(),
            false => Vec::new(),
        })
    }
}

/// The conditions that can select the job or a row of it.
pub fn selecting_conditions(job: &Job) -> impl Iterator<Item = &Condition> {
    let of_rows = job.rows.iter().filter_map(|row| row.condition.as_ref());
    job.condition
        .iter()
        .chain(of_rows)
        .filter(|condition| !condition.is_constant(false))
}

/// A need selects the job as a whole, which leaves out the rows whose own `if` is false. If `only-if` blocks
/// the rest, it blocks the job that needs it too.
pub fn runs_when_needed(job: &Job) -> bool {
    job.rows.iter().any(|row| row.condition.is_none())
}

fn reachable(start: JobId, neighbours: impl Fn(JobId) -> Vec<JobId>) -> IndexSet<JobId> {
    let mut found = IndexSet::from([start]);
    let mut next = 0;
    while let Some(&job) = found.get_index(next) {
        found.extend(neighbours(job));
        next += 1;
    }
    found
}
