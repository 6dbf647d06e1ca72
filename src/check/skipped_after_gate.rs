//! A job after the gate has no status function, so GitHub skips it whenever the plan skipped anything.

use super::Subject;
use crate::text::problem::Problem;

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (routed, gate) in subject.gated() {
        let mut planned = routed.planned.iter();
        let Some(skippable) =
            planned.find(|planned| gate.needs(&planned.job) && !planned.settings.always_runs())
        else {
            continue;
        };
        for job in gate
            .job
            .run
            .jobs()
            .filter(|job| gate.comes_before(job) && !job.survives_a_skip())
        {
            let mut condition = vec!["!cancelled()".to_owned()];
            let needed = job.needs().filter_map(|(id, _)| job.run.job(&id));
            for needed in needed.filter(|needed| *needed == gate.job || gate.comes_before(needed)) {
                condition.push(format!("needs.{}.result == 'success'", needed.id()));
            }
            let help = match job.value.get("if") {
                Some(_) => format!(
                    "start its `if` with `{} &&`, inside `${{{{ }}}}`",
                    condition.join(" && ")
                ),
                None => format!("write `if: ${{{{ {} }}}}`", condition.join(" && ")),
            };
            let message = format!(
                "`{}` is skipped whenever a job before the gate is, such as `{}`, even if the gate is green",
                job.id(),
                skippable.job.id()
            );
            problems.push(job.condition_place().problem(message).help(help));
        }
    }
    problems
}
