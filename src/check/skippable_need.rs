//! A job that must run needs one that may be skipped, and GitHub would skip both.

use super::subject::{Planned, Routed, Subject, runs_when_needed};
use crate::expression::Expr;
use crate::text::problem::Problem;
use crate::workflow::{RunJob, Value};

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for routed in &subject.routed {
        for job in routed
            .expansion
            .jobs
            .iter()
            .filter(|job| must_run(routed, job))
        {
            for (needed, need) in waited_for(job) {
                if let Some(help) = fix(subject, routed, job, &needed) {
                    let message = format!(
                        "`{}` must run when `{}` may be skipped, and would be skipped with it",
                        job.id(),
                        needed.id()
                    );
                    problems.push(need.place().problem(message).help(help));
                }
            }
        }
    }
    problems
}

fn must_run<'a>(routed: &Routed<'a>, job: &RunJob<'a>) -> bool {
    let is_expected = match routed.planned(job) {
        Some(planned) => planned.must_obey && !planned.settings.may_skip,
        None => routed.is_required(job) && !routed.follows_another_planner(job),
    };
    let is_after_the_gate = routed
        .gate
        .as_ref()
        .is_some_and(|gate| gate.comes_before(job));
    is_expected && !is_after_the_gate && !job.survives_a_skip()
}

/// The jobs whose skip would be passed on to `job`, each with the entry of `needs` that leads there. A skip
/// travels down the whole chain, even through a job that survives it.
fn waited_for<'a>(job: &RunJob<'a>) -> Vec<(RunJob<'a>, Value<'a>)> {
    let mut found = Vec::new();
    for (id, need) in job.needs() {
        let Some(needed) = job.run.job(&id) else {
            continue;
        };
        if needed.survives_a_skip() {
            let beyond = job.workflow.upstream(*needed);
            found.extend(
                beyond
                    .iter()
                    .filter_map(|id| Some((job.run.job(id)?, need))),
            );
        }
        found.push((needed, need));
    }
    found
}

/// What to do about it, if `needed` can be skipped when `job` must run.
fn fix<'a>(
    subject: &Subject,
    routed: &Routed<'a>,
    job: &RunJob<'a>,
    needed: &RunJob<'a>,
) -> Option<String> {
    // `planner-not-always` sees to the planner.
    if routed.holds_planner(needed) {
        return None;
    }
    let (id, needed_id) = (job.id(), needed.id());
    let planned = routed.planned(job);
    let is_open = |part: &Expr| {
        routed.is_extra(needed, part)
            && !job.condition_parts().contains(part)
            && !planned.is_some_and(|planned| subject.selection.guarantees(planned.id, part))
    };
    let has_own_way_out = needed.condition_parts().iter().any(is_open);

    match routed.planned(needed) {
        None if has_own_way_out => Some(format!(
            "plan `{needed_id}` too, with its `if` in the config, and give `{id}` the same `needs` there"
        )),
        Some(other) if has_own_way_out && other.settings.may_skip => Some(format!(
            "plan `{id}` with `may-skip: true` too, or start its `if` with `!cancelled() &&`"
        )),
        Some(other) if !runs_together(subject, planned, other) => {
            Some(match runs_when_needed(other.settings) {
                true => format!(
                    "in the config, give the job `{id}` `needs: [{needed_id}]`, which selects the two together"
                ),
                false => format!(
                    "every row of `{needed_id}` has an `if`; give it one without, or start the `if` of `{id}` with `!cancelled() &&`"
                ),
            })
        }
        _ => None,
    }
}

fn runs_together(subject: &Subject, job: Option<&Planned>, needed: &Planned) -> bool {
    match job {
        Some(job) => subject.selection.runs_whenever(needed.id, job.id),
        None => needed.settings.always_runs(),
    }
}
