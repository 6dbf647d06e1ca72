//! Does each planned job obey the plan?

use super::wiring::{Meaning, Wiring};
use super::{Findings, Routed};
use crate::check::model::{Read, Usage};
use crate::config::{Config, Output};

pub fn check(config: &Config, routed: Routed, findings: &mut Findings) {
    let (wiring, workflow) = (Wiring::new(config, routed), routed.workflow);
    for (index, planned) in config.jobs.iter_enumerated() {
        let Some(job) = workflow.job(&planned.name) else {
            continue;
        };
        let (name, plan) = (
            &planned.name,
            format!("fromJSON(needs.{}.outputs.plan)", routed.planner.job.id()),
        );
        // A read that cannot be followed, or is already reported as broken, is given the benefit of the doubt.
        let is = |read: &Read, output| {
            wiring.resolve(job, read).map_or(true, |found| {
                [Meaning::Output(output), Meaning::Derived].contains(&found)
            })
        };

        let reads_own_entry = |part: &str| {
            Read::in_condition(part)
                .iter()
                .any(|read| is(read, Output::Run(index)))
        };
        let reads = Read::in_condition(&job.condition().unwrap_or_default());
        let cause = match reads.iter().find(|read| is(read, Output::Run(index))) {
            None if planned.always_runs()
                && job
                    .condition()
                    .is_none_or(|_| job.survives_a_skip() && reads.is_empty()) =>
            {
                None
            }
            None => Some("does not read its own entry in the plan"),
            Some(read)
                if wiring
                    .resolve(job, read)
                    .is_ok_and(|found| found == Meaning::Derived) =>
            {
                None
            }
            Some(Read {
                fields: None,
                usage: Usage::AsBoolean,
                ..
            }) => Some("takes text for a boolean, and 'false' is truthy"),
            Some(Read {
                fields: Some(_),
                usage: Usage::ComparedWithText,
                ..
            }) => Some("compares a boolean with text"),
            Some(Read {
                is_inverted: true, ..
            }) => Some("is the opposite of the plan"),
            Some(_) if is_always_true(&job.condition().unwrap_or_default()) => {
                Some("is always true")
            }
            Some(_) => None,
        };
        let place = job
            .node
            .get("if")
            .map_or_else(|| workflow.place(job.key), |node| workflow.place(node));
        if let Some(cause) = cause {
            let problem = place.problem(format!("the `if` of `{name}` {cause}"));
            findings.error(
                "if-ignores-plan",
                problem.help(format!("write `if: {plan}.run.{name}`")),
            );
        } else if let Some(extra) = job
            .condition_parts()
            .others
            .iter()
            .find(|part| !reads_own_entry(part))
            && planned.required
        {
            let problem = place.problem(format!(
                "when `{extra}` is false, `{name}` can be selected and skipped, which is red"
            ));
            findings.warning(
                "narrowed-if",
                problem
                    .help("move that part into the config, or plan the job with `required: false`"),
            );
        }
        // A reusable workflow gets its matrix as an input.
        let matrix_reads = || {
            ["strategy", "with"]
                .into_iter()
                .filter_map(|key| job.node.get(key))
                .flat_map(Read::under)
        };
        if planned.has_matrix && !matrix_reads().any(|(read, _)| is(&read, Output::Matrix(index))) {
            let problem = workflow.place(job.key).problem(format!(
                "`{name}` does not use the rows that the plan selects"
            ));
            let help = format!("under `strategy`, write `matrix: ${{{{ {plan}.matrix.{name} }}}}`");
            findings.error("matrix-ignores-plan", problem.help(help));
        }
    }
}

fn is_always_true(condition: &str) -> bool {
    condition
        .split("||")
        .any(|part| ["true", "always()"].contains(&part.trim().to_lowercase().as_str()))
}
