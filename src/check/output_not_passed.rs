//! An output of the planner cannot reach a job that reads it. The gate is such a reader, of `plan`.

use super::subject::{Gate, Meaning, Routed, Subject};
use crate::text::problem::{Problem, suggestion};
use crate::workflow::{DeadEnd, RunJob, Term, Value};

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for routed in &subject.routed {
        for part in routed.terms.iter().flat_map(Term::walk) {
            if let Term::DeadEnd(dead_end, place) = part
                && routed.was_meant_for_planner(dead_end)
            {
                problems.extend(explain(routed, dead_end).map(|problem| problem.at(place)));
            }
        }
    }
    for (routed, gate) in subject.gated() {
        problems.extend(plan_misses_the_gate(routed, gate));
    }
    problems
}

fn explain<'a>(routed: &Routed<'a>, dead_end: &DeadEnd<'a>) -> Option<Problem> {
    let (message, help) = match dead_end {
        DeadEnd::JobNotNeeded { reader, job } => (
            format!("`{reader}` reads from `{}` without needing it", job.id()),
            format!("add `{}` to its `needs`", job.id()),
        ),
        DeadEnd::JobLacksOutput { job, output } => {
            let declared = job.declared_outputs().into_iter().flat_map(Value::entries);
            let help = match routed.outputs.has(output) {
                true => how_to_pass_on(routed, job, output),
                false => suggestion(output, declared.map(Value::name)),
            };
            (
                format!("the job `{}` does not pass on `{output}`", job.id()),
                help,
            )
        }
        DeadEnd::ActionLacksOutput { step, output } => (
            format!(
                "the action in {} does not pass on `{output}`",
                step.action_directory()?
            ),
            "add it to the action's `outputs`: no other can leave a composite action".to_owned(),
        ),
        DeadEnd::NoSuchStep { id, .. } => (
            format!("there is no step `{id}` here to take an output from"),
            match routed.planner.step.id() {
                Some(own) => format!("the ci-router step's id is `{own}`"),
                None => format!("give the ci-router step `id: {id}`"),
            },
        ),
        DeadEnd::FieldOfText { .. } => return None,
    };
    Some(Problem::new(message).help(help))
}

/// The gate finds the plan among the outputs of the jobs that it needs.
fn plan_misses_the_gate<'a>(routed: &Routed<'a>, gate: &Gate<'a>) -> Option<Problem> {
    let planner = gate.job.run.jobs().find(|job| routed.holds_planner(job));
    // If the gate does not need the planner's job, that is the one thing to report.
    let sources = gate
        .job
        .run
        .jobs()
        .filter(|job| gate.needs(job) || Some(job) == planner.as_ref());
    let outputs: Vec<Term> = sources.flat_map(|job| job.trace_outputs()).collect();
    let may_be_the_plan = |part: &Term<'a>| match part {
        Term::Output(read) => {
            read.path.len() == 1 && routed.meaning(read) == Some(Meaning::Everything)
        }
        Term::DeadEnd(dead_end, _) => routed.was_meant_for_planner(dead_end),
        _ => false,
    };
    if outputs.iter().flat_map(Term::walk).any(may_be_the_plan) {
        return None;
    }
    Some(match planner {
        Some(job) => {
            let problem = job
                .value
                .key_place()
                .problem("this job does not pass on `plan`, so the gate is always red");
            problem.help(how_to_pass_on(routed, &job, "plan"))
        }
        None => {
            let problem = gate
                .job
                .value
                .key_place()
                .problem("no job that the gate needs has the plan among its outputs");
            problem.help("put the gate in the workflow that has the planner's job")
        }
    })
}

fn how_to_pass_on<'a>(routed: &Routed<'a>, job: &RunJob<'a>, output: &str) -> String {
    let mut holders = routed.planner.step.job.with_callers();
    match holders.find(|inner| inner.run.caller.as_deref() == Some(job)) {
        Some(inner) => format!(
            "in {}, add `{output}: {{ value: '${{{{ jobs.{}.outputs.{output} }}}}' }}` to the `outputs` of `workflow_call`",
            inner.workflow.path(),
            inner.id()
        ),
        None => {
            let step = routed
                .planner
                .step
                .with_users()
                .last()
                .unwrap_or(&routed.planner.step);
            format!(
                "add `{output}: ${{{{ steps.{}.outputs.{output} }}}}` to its `outputs`",
                step.planner_id()
            )
        }
    }
}
