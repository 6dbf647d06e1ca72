//! Does the gate always run, and does it see every job?

use super::{Findings, Routed};
use crate::check::model::{Step, Workflow, condition_of};
use crate::config::Config;
use crate::text::problem::suggestion;
use crate::text::yaml::Node;

pub fn check(config: &Config, Routed { workflow, planner }: Routed, findings: &mut Findings) {
    for job in config
        .jobs
        .iter()
        .filter(|job| workflow.job(&job.name).is_none())
    {
        let problem = job.place.problem(format!(
            "{} has no job `{}`",
            workflow.source.name, job.name
        ));
        let unplanned = workflow
            .jobs()
            .filter(|other| config.job(other.id()).is_none())
            .map(|other| other.id());
        let help = format!(
            "add it to the workflow, or rename it: {}",
            suggestion(&job.name, unplanned)
        );
        findings.error("job-not-in-workflow", problem.help(help));
    }
    match workflow.gate() {
        Some(gate) => {
            coverage(config, workflow, gate, findings);
            always_runs(workflow, gate, findings);
            path_triggers(workflow, findings);
            hidden_failures(config, workflow, gate, findings);
        }
        None if config.jobs.is_empty() => {}
        None => {
            let problem = workflow
                .place(planner.job.key)
                .problem("this workflow plans jobs, but has no gate");
            let help = "a skipped job passes a required check; add a last job with `command: gate`, and require that";
            findings.error("no-gate", problem.help(help));
        }
    }
}

fn coverage(config: &Config, workflow: &Workflow, gate: Step, findings: &mut Findings) {
    let gate = gate.job;
    for job in workflow
        .jobs()
        .filter(|job| !job.is(gate.id()) && !gate.needs_directly(job.id()))
    {
        let (id, help) = (
            job.id(),
            format!("add `{}` to the `needs` of `{}`", job.id(), gate.id()),
        );
        match config.job(id).map(|index| &config.jobs[index]) {
            Some(planned) if !planned.required => {}
            Some(_) => {
                let place =
                    workflow.place(gate.node.entry("needs").map_or(gate.key, |(key, _)| key));
                let problem =
                    place.problem(format!("the gate does not need the planned job `{id}`"));
                findings.error("job-not-in-gate", problem.help(help));
            }
            None if workflow.upstream(job).contains(&gate.id().to_lowercase()) => {}
            None => {
                let problem = workflow
                    .place(job.key)
                    .problem(format!("`{id}` can fail while the gate stays green"));
                let help = format!(
                    "{help}, or make it need `{}`, or plan it with `required: false`",
                    gate.id()
                );
                findings.error("ungated-job", problem.help(help));
            }
        }
    }
}

fn always_runs(workflow: &Workflow, gate: Step, findings: &mut Findings) {
    let is_always = |node: &Node| {
        condition_of(node).is_some_and(|text| {
            text.replace([' ', '(', ')'], "")
                .eq_ignore_ascii_case("always")
        })
    };
    let mut report = |place: Option<&Node>, message: &str, help: &str| {
        let place = place.map_or_else(|| workflow.place(gate.job.key), |node| workflow.place(node));
        findings.error("gate-not-always", place.problem(message).help(help));
    };
    if !is_always(gate.job.node) {
        let message = "the gate can be skipped, and a skipped job passes a required check";
        report(
            gate.job.node.get("if"),
            message,
            "give the job `if: always()`, with nothing else",
        );
    }
    if gate.node.get("if").is_some() && !is_always(gate.node) {
        report(
            gate.node.get("if"),
            "the gate's step can be skipped, which leaves its job green",
            "remove this `if`",
        );
    }
    for setting in [gate.job.node, gate.node]
        .into_iter()
        .filter_map(|node| node.get("continue-on-error"))
    {
        if setting.text().is_some_and(|value| value != "false") {
            report(
                Some(setting),
                "the gate cannot fail with `continue-on-error`",
                "remove it",
            );
        }
    }
}

fn hidden_failures(config: &Config, workflow: &Workflow, gate: Step, findings: &mut Findings) {
    let is_required = |id: &str| {
        gate.job.needs_directly(id)
            && config
                .job(id)
                .is_none_or(|index| config.jobs[index].required)
    };
    for job in workflow.jobs().filter(|job| is_required(job.id())) {
        if let Some(setting) = job
            .node
            .get("continue-on-error")
            .filter(|node| node.text().is_some_and(|text| text == "true"))
        {
            let problem = workflow.place(setting).problem(format!(
                "the gate sees `{}` succeed even when it fails",
                job.id()
            ));
            findings.warning(
                "hidden-failure",
                problem.help("remove this, or plan the job with `required: false`"),
            );
        }
    }
}

fn path_triggers(workflow: &Workflow, findings: &mut Findings) {
    for (_, trigger) in workflow.root.get("on").into_iter().flat_map(Node::entries) {
        for (key, _) in ["paths", "paths-ignore"]
            .into_iter()
            .filter_map(|key| trigger.entry(key))
        {
            let message = format!(
                "`{}` can keep this workflow from starting, and then the gate never reports",
                key.value
            );
            let problem = workflow.place(key).problem(message);
            findings.error(
                "path-trigger",
                problem.help("remove it, and route those paths in the config"),
            );
        }
    }
}
