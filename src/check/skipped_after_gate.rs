//! A job after the gate has no status function, so GitHub skips it whenever the plan skipped anything.

use super::Subject;
use crate::text::problem::Problem;
use crate::workflow::Value;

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
            let present = job.value.get("if");
            let help = match present {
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
            let place = present.map_or(job.value.key_place(), Value::place);
            problems.push(place.problem(message).help(help));
        }
    }
    problems
}
