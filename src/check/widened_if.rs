//! A required job's `if` can hold when the plan skips the job.

use super::subject::{Reading, Subject};
use crate::text::problem::Problem;
use crate::workflow::Term;

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (routed, _) in subject.gated() {
        for planned in routed.obeying().filter(|planned| planned.settings.required) {
            let (job, id) = (&planned.job, planned.id);
            let whole = routed.condition_of(planned);
            let is_open =
                routed.truth_if(&whole, id, false).is_none() && !planned.settings.always_runs();
            let has_another_way_in = |part: &Term<'a>| match part {
                Term::Any(cases) => {
                    let readings: Vec<Reading> = cases
                        .iter()
                        .map(|case| routed.reading_of_entry(case, id))
                        .collect();
                    readings.contains(&Reading::Yes) && readings.contains(&Reading::No)
                }
                _ => false,
            };
            if is_open
                && whole.walk().any(has_another_way_in)
                && let Some(condition) = job.value.get("if")
            {
                let message = format!(
                    "`{}` can run when the plan skips it, which is red",
                    job.id()
                );
                let problem = condition.problem(message);
                problems.push(
                    problem
                        .help("move the other side of the `||` into the job's `if` in the config"),
                );
            }
        }
    }
    problems
}
