//! A condition reads a pull request's draft state or labels, and changing those starts no new run.

use super::subject::{Routed, Subject, Test, conditions_of, tests_in};
use crate::expression::{Key, Kind};
use crate::text::problem::{Place, Problem};

/// What a pull request's trigger has without `types`.
const DEFAULT_TYPES: [&str; 3] = ["opened", "synchronize", "reopened"];

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (routed, _) in subject.gated() {
        let events = ["pull_request", "pull_request_target"].into_iter();
        let Some(trigger) = events
            .filter_map(|event| routed.run.workflow.trigger(event))
            .next()
        else {
            continue;
        };
        let mut types: Vec<String> = trigger
            .items_of("types")
            .filter_map(|item| item.text())
            .collect();
        if types.is_empty() {
            types.extend(DEFAULT_TYPES.map(str::to_owned));
        }
        for (test, place) in deciding_tests(subject, routed) {
            if let Some((wanted, change)) = activity_that_adds_work(test)
                && !types.iter().any(|present| present == wanted)
            {
                types.push(wanted.to_owned());
                let message = format!(
                    "when {change}, this asks for more, but no new run starts and the old green stands"
                );
                let help = format!(
                    "in {}, give the pull request trigger `types: [{}]`",
                    routed.path(),
                    types.join(", ")
                );
                problems.push(place.problem(message).help(help));
            }
        }
    }
    problems
}

/// The tests that decide whether a required job runs, each with the place of its condition.
fn deciding_tests<'a>(subject: &Subject<'a>, routed: &Routed<'a>) -> Vec<(Test<'a>, Place)> {
    let config = subject.config;
    let required = routed
        .planned
        .iter()
        .filter(|planned| planned.settings.required);
    let mut tests = Vec::new();
    for condition in config
        .full
        .iter()
        .chain(required.flat_map(|planned| conditions_of(planned.settings)))
    {
        let own = tests_in(&condition.tree).into_iter();
        tests.extend(
            own.flat_map(|test| test.through_outputs(config))
                .map(|test| (test, condition.place.clone())),
        );
    }
    for job in &routed.expansion.jobs {
        if job.with_callers().any(|job| routed.is_required(job))
            && let Some((value, condition)) = job.value.get("if").zip(job.condition())
        {
            tests.extend(
                tests_in(condition)
                    .into_iter()
                    .map(|test| (test, value.place())),
            );
        }
    }
    tests
}

/// The activity type after which the test is more likely to run its job, and what that activity is.
fn activity_that_adds_work(test: Test) -> Option<(&'static str, &'static str)> {
    test.expression.walk().find_map(|part| {
        let Kind::Access(_, keys) = &part.kind else {
            return None;
        };
        let names: Vec<&str> = keys.iter().map_while(Key::name).collect();
        match (&names[..], test.is_negated) {
            (["event", "pull_request", "draft"], _) => {
                Some(("ready_for_review", "a draft is marked ready"))
            }
            (["event", "pull_request", "labels"], false) => Some(("labeled", "a label is added")),
            (["event", "pull_request", "labels"], true) => {
                Some(("unlabeled", "a label is removed"))
            }
            _ => None,
        }
    })
}
