//! `check`: finds the ways in which routing rots. Each finding's id is a heading in `docs/checks.md`.

mod gating;
mod model;
mod obedience;
mod reachability;
mod steps;
mod tree;
mod wiring;

use std::sync::Arc;

use anyhow::Result;

use crate::check::model::{Step, Workflow};
use crate::plan::{OwnFiles, Planner};
use crate::text::problem::{Problem, Severity, Source};

pub struct Finding {
    pub id: &'static str,
    pub severity: Severity,
    pub problem: Problem,
}

#[derive(Default)]
pub struct Findings(pub Vec<Finding>);

impl Findings {
    pub fn error(&mut self, id: &'static str, problem: Problem) {
        self.0.push(Finding {
            id,
            severity: Severity::Error,
            problem,
        });
    }

    pub fn warning(&mut self, id: &'static str, problem: Problem) {
        self.0.push(Finding {
            id,
            severity: Severity::Warning,
            problem,
        });
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.0
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }
}

/// A workflow that plans from the config, and the step in it that does so.
#[derive(Clone, Copy)]
struct Routed<'w> {
    workflow: &'w Workflow,
    planner: Step<'w>,
}

/// `config_files` is as in `OwnFiles`. It is empty for the `filters` input, whose workflow is not audited.
pub fn audit<'c>(
    planner: &mut Planner<'c>,
    files: &'c [crate::tree::TreeEntry],
    config_files: &[String],
    workflows: &[Arc<Source>],
) -> Result<Findings> {
    let (config, config_file) = (planner.config, config_files.first());
    planner.track(files)?;
    let mut findings = Findings::default();
    let mut parsed = Vec::new();
    for source in workflows {
        match Workflow::read(source) {
            Ok(workflow) => parsed.push(workflow),
            Err(problem) if source.text.contains("ci-router") => {
                findings.error("invalid-workflow", problem)
            }
            Err(_) => {}
        }
    }
    let as_routed = |workflow| {
        Some(Routed {
            workflow,
            planner: Workflow::planner(workflow, config_file?)?,
        })
    };
    let routed: Vec<Routed> = parsed.iter().filter_map(as_routed).collect();
    let workflows = routed
        .iter()
        .map(|routed| routed.workflow.source.name.clone())
        .collect();
    let own_files = OwnFiles {
        config: config_files.to_vec(),
        workflows,
    };

    for failure in planner.failed_tests(&own_files)? {
        findings.error("test-failed", failure);
    }
    reachability::unselectable_jobs(config, &mut findings);
    reachability::negated_filters(config, &mut findings);
    reachability::each_selects_all(config, &mut findings);
    if let (Some(path), []) = (config_file, &routed[..]) {
        let problem = Problem::new(format!(
            "no workflow plans from {path}, so none was audited"
        ));
        findings.warning(
            "no-workflow",
            problem.help(
                "add the README's planner job to a workflow, or correct the `config` input of the one there",
            ),
        );
    }
    // A workflow without a gate may use the filters alone, as long as some other runs the jobs.
    let any_gate = routed.iter().any(|routed| routed.workflow.gate().is_some());
    for &routed in &routed {
        steps::check(routed, &mut findings);
        wiring::reads(config, routed, &mut findings);
        if routed.workflow.gate().is_some() {
            wiring::plan_reaches_the_gate(routed, &mut findings);
        }
        if routed.workflow.gate().is_some() || !any_gate {
            gating::check(config, routed, &mut findings);
            obedience::check(config, routed, &mut findings);
            reachability::skippable_needs(config, routed, &mut findings);
        }
    }
    tree::check(planner.track(files)?, &own_files, &mut findings)?;
    // Several readers of one broken output find the same fault.
    let mut seen = foldhash::HashSet::default();
    findings.0.retain(|Finding { problem, .. }| {
        seen.insert((
            problem.message.clone(),
            problem
                .place
                .as_ref()
                .map(|place| (place.source.name.clone(), place.bytes.start)),
        ))
    });
    findings.0.sort_by_key(|finding| finding.severity);
    Ok(findings)
}
