//! With `push: before`, a concurrency group can drop a push's run, and no later run covers its changes.

use super::subject::{Routed, Subject};
use crate::expression::Value as Evaluation;
use crate::text::problem::Problem;
use crate::workflow::{Scope, Term, Value};

const HELP: &str = "give each push a group of its own, \
    with `github.event.pull_request.number || github.sha`, or use `push: last-success`";

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for routed in &subject.routed {
        if subject.branches_compared_with_before(routed).is_empty() {
            continue;
        }
        for setting in holders(routed).into_iter().filter_map(setting_that_drops) {
            let message = "a newer push can replace this run, and with `push: before` no run then covers its changes";
            problems.push(setting.key_place().problem(message).help(HELP));
        }
    }
    problems
}

/// The planner's and the planned jobs, and the workflows that hold the planner.
fn holders<'r, 'a>(routed: &'r Routed<'a>) -> Vec<Scope<'r, 'a>> {
    let mut holders = Vec::new();
    for job in routed.planner.step.job.with_callers() {
        holders.extend([job.run.scope(), job.scope()]);
    }
    holders.extend(routed.obeying().map(|planned| planned.job.scope()));
    holders
}

/// A group keeps one waiting run and cancels the one before it, even without `cancel-in-progress`.
fn setting_that_drops<'a>(holder: Scope<'_, 'a>) -> Option<Value<'a>> {
    let (setting, _) = holder.setting("concurrency")?;
    let part = |key| setting.get(key).map(|value| holder.trace(value));
    let cancels =
        part("cancel-in-progress").is_some_and(|term| term.truth(&on_a_push) != Some(false));
    let queue = part("queue").and_then(|term| term.constant_text());
    let keeps_every_run = !cancels && queue.as_deref() == Some("max");
    let group = part("group").unwrap_or_else(|| holder.trace(setting));
    (!keeps_every_run && !may_differ_between_pushes(&group)).then_some(setting)
}

fn may_differ_between_pushes(term: &Term) -> bool {
    match term {
        Term::Context(path) => matches!(
            path.join(".").as_str(),
            "github.sha"
                | "github.run_id"
                | "github.run_number"
                | "github.event.after"
                | "github.event.head_commit.id"
        ),
        // Each gives the first operand that settles it.
        Term::Any(parts) | Term::All(parts) => {
            let settling = matches!(term, Term::Any(_));
            let last = parts
                .iter()
                .position(|part| truth_on_a_push(part) == Some(settling));
            parts
                .iter()
                .take(last.map_or(parts.len(), |last| last + 1))
                .any(may_differ_between_pushes)
        }
        _ => term.children().into_iter().any(may_differ_between_pushes),
    }
}

/// The ref is not known, but is never empty.
fn truth_on_a_push(term: &Term) -> Option<bool> {
    match term {
        Term::Context(path)
            if ["github.ref", "github.ref_name"].contains(&path.join(".").as_str()) =>
        {
            Some(true)
        }
        _ => term.truth(&on_a_push),
    }
}

fn on_a_push(term: &Term) -> Option<Evaluation> {
    let Term::Context(path) = term else {
        return None;
    };
    let path: Vec<&str> = path.iter().map(String::as_str).collect();
    match path[..] {
        ["github", "event_name"] => Some(Evaluation::String("push".to_owned())),
        ["github", "head_ref" | "base_ref"]
        | ["github", "event", "pull_request" | "number", ..] => Some(Evaluation::Null),
        _ => None,
    }
}
