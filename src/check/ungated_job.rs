//! A job can fail while the gate stays green.

use super::Subject;
use crate::text::problem::Problem;

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (routed, gate) in subject.gated() {
        for job in gate.job.run.jobs() {
            let (id, gate_id) = (job.id(), gate.job.id());
            let is_accounted_for = job == gate.job
                || gate.needs(&job)
                || routed
                    .planned(&job)
                    .is_some_and(|planned| planned.must_obey)
                || gate.comes_before(&job);
            if is_accounted_for {
                continue;
            }
            let help = if routed.holds_planner(&job) {
                format!("add `{id}` to the `needs` of `{gate_id}`, which finds the plan there")
            } else {
                format!(
                    "add `{id}` to the `needs` of `{gate_id}`, or plan it with `required: false`"
                )
            };
            let message = format!("`{id}` can fail while the gate stays green");
            problems.push(job.value.key_place().problem(message).help(help));
        }
    }
    problems
}
