//! A workflow reads something that the plan does not hold, which GitHub takes for empty.

use super::subject::{Meaning, Routed, Subject};
use crate::config::Output;
use crate::text::problem::Problem;
use crate::workflow::{DeadEnd, OutputRead, Term};

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for routed in &subject.routed {
        for part in routed.terms.iter().flat_map(Term::walk) {
            match part {
                Term::Output(read) if routed.is_from_planner(read) => {
                    problems.extend(fault_of_read(subject, routed, read));
                }
                Term::DeadEnd(dead_end, place)
                    if let DeadEnd::FieldOfText { read, field } = &**dead_end
                        && routed.is_from_planner(read) =>
                {
                    let problem =
                        place.problem(format!("an output is text, and has no field `{field}`"));
                    problems
                        .push(problem.help(
                            "put `fromJSON(...)` around the output, and the fields after it",
                        ));
                }
                _ => {}
            }
        }
    }
    problems
}

fn fault_of_read<'a>(
    subject: &Subject,
    routed: &Routed<'a>,
    read: &OutputRead<'a>,
) -> Option<Problem> {
    let job = match routed.outputs.meaning(read) {
        Err(problem) => return Some(problem),
        Ok(Meaning::Output(Output::Run(job) | Output::Matrix(job)) | Meaning::Rows(job)) => job,
        Ok(_) => return None,
    };
    let name = &subject.config.jobs[job].name;
    if routed.planned_by_name(name).is_some() {
        return None;
    }
    let owner = subject.definitions.workflow_with_job(name)?;
    let message = format!(
        "the plan of {} leaves out `{name}`, which is a job of {owner}",
        routed.path()
    );
    let help = "read a job of this workflow, or a filter or an entry of `outputs`";
    Some(read.path.last()?.place.problem(message).help(help))
}
