//! Can each job be selected, and can it run when it is?

use std::cell::LazyCell;

use super::{Findings, Routed};
use crate::config::{Config, Job, Route};
use crate::expression::{Condition, Variable};
use crate::index::{JobId, PerJob};

pub fn unselectable_jobs(config: &Config, findings: &mut Findings) {
    let mut is_needed = PerJob::from(vec![false; config.jobs.len()]);
    for &index in config.job_order.iter().rev() {
        let job = &config.jobs[index];
        let is_routed = config
            .routes
            .iter()
            .any(|route| names_any_row(route, index));
        if is_needed[index] || is_routed || job.each.is_some() || conditions(job).next().is_some() {
            job.needs
                .iter()
                .for_each(|&needed| is_needed[needed] = true);
        } else {
            let problem = job
                .place
                .problem(format!("nothing can select the job `{}`", job.name));
            findings.error(
                "unselectable-job",
                problem.help("name it in a route, give it an `if`, or remove it"),
            );
        }
    }
}

pub fn negated_filters(config: &Config, findings: &mut Findings) {
    let outputs = config.outputs.iter().map(|output| &output.condition);
    for condition in outputs.chain(config.jobs.iter().flat_map(conditions)) {
        if let Some(filter) = condition
            .negated_filter(&config.names)
            .filter(|_| !condition.variables.contains(&Variable::Full))
        {
            let name = &config.filters[filter].name;
            let problem = format!(
                "`!{name}` is false whenever any `{name}` file changed, whatever else did, and in every full run"
            );
            let help = format!(
                "write `!only.{name}` to skip when nothing else changed, or `full || !{name}` if this is meant"
            );
            findings.warning(
                "negated-filter",
                condition.place.problem(problem).help(help),
            );
        }
    }
}

pub fn each_selects_all(config: &Config, findings: &mut Findings) {
    for (filter, condition) in config
        .jobs
        .iter()
        .filter_map(|job| job.each.zip(job.condition.as_ref()))
    {
        let name = &config.filters[filter].name;
        if condition
            .text()
            .split("||")
            .any(|part| part.trim().eq_ignore_ascii_case(name))
        {
            let problem = condition.place.problem(format!(
                "with `{name}` in its `if`, one changed value runs the rows of all"
            ));
            findings.warning(
                "each-selects-all",
                problem.help(format!(
                    "remove `{name}`: `each` selects the changed values itself"
                )),
            );
        }
    }
}

pub fn skippable_needs(
    config: &Config,
    Routed { workflow, planner }: Routed,
    findings: &mut Findings,
) {
    let gate = workflow.gate();
    let covered: PerJob<_> = config
        .jobs
        .keys()
        .map(|needed| LazyCell::new(move || covered_by(config, needed)))
        .collect();
    for job in workflow.jobs().filter(|job| !job.survives_a_skip()) {
        let planned = config.job(job.id());
        if planned.is_none() && !gate.is_some_and(|gate| gate.job.needs_directly(job.id())) {
            continue;
        }
        // A skip travels down the whole chain, even through a job that survives it.
        let survivors = job.needs().filter_map(|(id, node)| {
            Some((workflow.job(&id).filter(|job| job.survives_a_skip())?, node))
        });
        let beyond = survivors.flat_map(|(survivor, node)| {
            workflow
                .upstream(survivor)
                .into_iter()
                .map(move |id| (id, node))
        });
        let skipped_with = |id: &str, node| {
            let message = format!(
                "`{}` must run when `{id}` may be skipped, and would be skipped with it",
                job.id()
            );
            workflow.place(node).problem(message)
        };
        for (id, node) in job.needs().chain(beyond) {
            let Some(needed) = config.job(&id) else {
                let may_be_skipped = |other: crate::check::model::Job| {
                    !other.is(planner.job.id()) && !other.condition_parts().others.is_empty()
                };
                if workflow.job(&id).is_some_and(may_be_skipped) {
                    let help = format!(
                        "plan `{id}` too, with its `if` in the config, and give `{}` the same `needs` there",
                        job.id()
                    );
                    findings.error("skippable-need", skipped_with(&id, node).help(help));
                }
                continue;
            };
            if config.jobs[needed].always_runs()
                || planned.is_some_and(|planned| covered[needed][planned])
            {
                continue;
            }
            let (job, id) = (job.id(), &config.jobs[needed].name);
            let help = format!(
                "in the config, give the job `{job}` `needs: [{id}]`, which selects the two together"
            );
            findings.error("skippable-need", skipped_with(id, node).help(help));
        }
    }
}

/// For each job, whether `needed` is sure to run whenever that job does.
fn covered_by(config: &Config, needed: JobId) -> PerJob<bool> {
    let has_a_sure_row = config.jobs[needed].has_a_sure_row();
    let mut pulls_in = PerJob::from(vec![false; config.jobs.len()]);
    for &index in &config.job_order {
        pulls_in[index] = index == needed
            || has_a_sure_row && config.jobs[index].needs.iter().any(|&need| pulls_in[need]);
    }
    let pullers = || config.jobs.keys().filter(|&index| pulls_in[index]);
    let outputs: crate::index::PerOutput<&Condition> = config
        .outputs
        .iter()
        .map(|output| &output.condition)
        .collect();
    let mut covered = PerJob::from(vec![false; config.jobs.len()]);
    let mut has_uncovered_dependant = covered.clone();
    for &index in config.job_order.iter().rev() {
        let job = &config.jobs[index];
        let by_route = |route: &Route| {
            !names_any_row(route, index) || pullers().any(|puller| names_any_row(route, puller))
        };
        let by_condition = |own: &Condition| {
            pullers()
                .flat_map(|puller| conditions(&config.jobs[puller]))
                .any(|other| own.implies(other, &config.names, &outputs))
        };
        covered[index] = pulls_in[index]
            || !has_uncovered_dependant[index]
                && (job.each.is_none()
                    || pullers().any(|puller| config.jobs[puller].each == job.each))
                && config.routes.iter().all(by_route)
                && conditions(job).all(by_condition);
        job.needs
            .iter()
            .for_each(|&need| has_uncovered_dependant[need] |= !covered[index]);
    }
    covered
}

fn names_any_row(route: &Route, job: JobId) -> bool {
    route
        .targets
        .iter()
        .any(|target| target.jobs.contains(&job))
}

/// The conditions that can select the job or a row of it.
fn conditions(job: &Job) -> impl Iterator<Item = &Condition> {
    let all = job
        .condition
        .iter()
        .chain(job.rows.iter().filter_map(|row| row.condition.as_ref()));
    all.filter(|condition| !condition.is_constant(false))
}
