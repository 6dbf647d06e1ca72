//! No change can select a job, so it runs in full runs at most.

use super::subject::{Subject, selecting_conditions};
use crate::config::Job;
use crate::event_name;
use crate::index::PerJob;
use crate::text::problem::Problem;

pub fn check(subject: &Subject) -> Vec<Problem> {
    let config = subject.config;
    let mut is_needed = PerJob::from(vec![false; config.jobs.len()]);
    let mut problems = Vec::new();
    for &id in config.job_order.iter().rev() {
        let job = &config.jobs[id];
        let is_selectable = is_needed[id]
            || job.is_routed
            || job.each.is_some()
            || selecting_conditions(job).next().is_some()
            || is_for_full_runs(subject, job);
        if is_selectable {
            for &need in &job.needs {
                is_needed[need] = true;
            }
            continue;
        }
        let help = match job.only_if {
            Some(_) => {
                "`only-if` blocks and never selects; add `if: true`, or name the job in a route"
            }
            None => "name it in a route, give it an `if`, or remove it",
        };
        problems.push(
            job.place
                .problem(format!("no change can select the job `{}`", job.name))
                .help(help),
        );
    }
    problems
}

/// A job that nothing names is in every full run. That is enough if `only-if` keeps it to events that have no diff.
fn is_for_full_runs(subject: &Subject, job: &Job) -> bool {
    let Some(only_if) = job
        .only_if
        .as_ref()
        .filter(|_| job.condition.is_none() && !job.is_needed)
    else {
        return false;
    };
    let is_allowed_on = |event| {
        let github = event_name::sample_context(event, "main", "main");
        subject.selection.possible(only_if, &github).allows(true)
    };
    !["pull_request", "merge_group", "push"]
        .into_iter()
        .any(is_allowed_on)
        && ["schedule", "workflow_dispatch", "release"]
            .into_iter()
            .any(is_allowed_on)
}
