//! The gate can be skipped, or cannot fail.

use super::Subject;
use crate::expression::{Function, Kind};
use crate::text::problem::Problem;
use crate::workflow::{Term, Value};

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (_, gate) in subject.gated() {
        for job in gate.holders() {
            let condition = job.value.get("if");
            // The job of a called workflow starts whenever its caller does, unless it waits or has an `if`.
            let starts_with_its_caller =
                *job != gate.job && condition.is_none() && job.needs().next().is_none();
            if !starts_with_its_caller && !condition.is_some_and(is_always) {
                let place = condition.map_or(job.value.key_place(), Value::place);
                let problem = place
                    .problem("the gate can be skipped, and a skipped job passes a required check");
                problems.push(problem.help("give the job `if: always()`, with nothing else"));
            }
            problems.extend(cannot_fail(job.value, |setting| job.trace(setting)));
        }
        for step in gate.router.step.with_users() {
            if let Some(condition) = step.value.get("if")
                && step.trace(condition).truth(&|_| None) != Some(true)
            {
                let problem = condition
                    .place()
                    .problem("the gate's step can be skipped, which leaves its job green");
                problems.push(problem.help("remove this `if`"));
            }
            problems.extend(cannot_fail(step.value, |setting| step.trace(setting)));
        }
    }
    problems
}

fn is_always(condition: Value) -> bool {
    let cases = condition
        .expression()
        .map_or(&[][..], |whole| whole.disjuncts());
    cases
        .iter()
        .any(|case| matches!(case.kind, Kind::Call(Function::Always, _)))
}

fn cannot_fail<'a>(holder: Value<'a>, trace: impl Fn(Value<'a>) -> Term<'a>) -> Option<Problem> {
    let setting = holder.get("continue-on-error")?;
    let problem = setting
        .place()
        .problem("the gate cannot fail with `continue-on-error`");
    trace(setting)
        .may_be_on()
        .then(|| problem.help("remove it"))
}
