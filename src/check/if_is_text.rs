//! An `if` has text around its `${{ }}`, which makes it a string that is always true.

use super::subject::{Routed, Subject};
use crate::expression::Template;
use crate::text::problem::Problem;
use crate::workflow::{Term, Value};

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for routed in &subject.routed {
        for job in &routed.expansion.jobs {
            if let Some(condition) = joined_condition(job.value) {
                let term = job.trace(condition);
                let is_routed = routed.planned(job).is_some()
                    || routed
                        .gate
                        .as_ref()
                        .is_some_and(|gate| gate.job.run == job.run);
                if (is_routed || reads_the_plan(routed, &term))
                    && term.truth(&|_| None) != Some(true)
                {
                    problems.push(problem(condition));
                }
            }
        }
        for step in &routed.expansion.steps {
            let condition = joined_condition(step.value);
            problems.extend(
                condition
                    .filter(|&condition| reads_the_plan(routed, &step.trace(condition)))
                    .map(problem),
            );
        }
    }
    problems
}

fn joined_condition(holder: Value) -> Option<Value> {
    holder
        .get("if")
        .filter(|condition| condition.template().is_some_and(Template::is_joined))
}

fn reads_the_plan<'a>(routed: &Routed<'a>, term: &Term<'a>) -> bool {
    term.reads().any(|read| routed.is_from_planner(read))
}

fn problem(condition: Value) -> Problem {
    let help = match condition.expression() {
        Some(_) => {
            "`|` and `>` keep a line break after the `}}`; write `>-`, or leave out the `${{ }}`"
        }
        None => "put the whole condition inside one `${{ }}`",
    };
    let message = "this `if` is always true: with anything around `${{ }}`, it is a piece of text";
    condition.place().problem(message).help(help)
}
