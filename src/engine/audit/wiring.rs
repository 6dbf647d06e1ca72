//! Does the workflow read what the plan holds, and does each planned job obey it?

use super::{Findings, Routed};
use crate::engine::{
    config::{Config, Output},
    plan::PlanObject,
    problem::Problem,
    workflow::{Job, Read, Usage},
};

/// A problem, and the id of its finding.
type Fault = (&'static str, Problem);

pub fn reads(config: &Config, routed: Routed, findings: &mut Findings) {
    let wiring = Wiring::new(config, routed);
    for job in routed.workflow.jobs() {
        for (read, node) in Read::under(job.node) {
            if let Err((id, problem)) = wiring.resolve(job, &read) {
                let place = problem.place.clone().unwrap_or_else(|| routed.workflow.place(node));
                findings.error(id, problem.at(&place));
            }
        }
    }
}

pub fn planned_jobs(config: &Config, routed: Routed, findings: &mut Findings) {
    let (wiring, workflow) = (Wiring::new(config, routed), routed.workflow);
    for (index, planned) in config.jobs.iter().enumerate() {
        let Some(job) = workflow.job(&planned.name) else { continue };
        let (name, plan) =
            (&planned.name, format!("fromJSON(needs.{}.outputs.plan)", routed.planner.job.id()));
        // A read that is already reported as broken is given the benefit of the doubt.
        let is = |read: &Read, output| wiring.resolve(job, read).map_or(true, |found| found == Some(output));

        let reads = Read::in_condition(&job.condition().unwrap_or_default());
        let cause = match reads.iter().find(|read| is(read, Output::Run(index))) {
            None if planned.always_runs()
                && job.condition().is_none_or(|_| job.survives_a_skip() && reads.is_empty()) =>
            {
                None
            }
            None => Some("does not read its own entry in the plan"),
            Some(Read { fields: None, usage: Usage::AsBoolean, .. }) => {
                Some("takes text for a boolean, and 'false' is truthy")
            }
            Some(Read { fields: Some(_), usage: Usage::ComparedWithText, .. }) => {
                Some("compares a boolean with text")
            }
            Some(Read { is_inverted: true, .. }) => Some("is the opposite of the plan"),
            Some(_) => None,
        };
        let place = job.node.get("if").map_or_else(|| workflow.place(job.key), |node| workflow.place(node));
        if let Some(cause) = cause {
            let problem = place.problem(format!("the `if` of `{name}` {cause}"));
            findings.error("if-ignores-plan", problem.help(format!("write `if: {plan}.run.{name}`")));
        } else if let Some(extra) =
            job.condition_parts().1.iter().find(|part| Read::in_condition(part).is_empty())
            && planned.required
        {
            let problem = place.problem(format!(
                "when `{extra}` is false, `{name}` can be selected and skipped, which is red"
            ));
            findings.warning(
                "narrowed-if",
                problem.help("move that part into the config, or plan the job with `required: false`"),
            );
        }
        // A reusable workflow gets its matrix as an input.
        let matrix_reads =
            || ["strategy", "with"].into_iter().filter_map(|key| job.node.get(key)).flat_map(Read::under);
        if planned.has_matrix && !matrix_reads().any(|(read, _)| is(&read, Output::Matrix(index))) {
            let problem = workflow
                .place(job.key)
                .problem(format!("`{name}` does not use the rows that the plan selects"));
            let help = format!("under `strategy`, write `matrix: ${{{{ {plan}.matrix.{name} }}}}`");
            findings.error("matrix-ignores-plan", problem.help(help));
        }
    }
}

struct Wiring<'a> {
    config: &'a Config,
    routed: Routed<'a>,
    outputs: Vec<(String, Output)>,
}

impl<'a> Wiring<'a> {
    fn new(config: &'a Config, routed: Routed<'a>) -> Self {
        Self { config, routed, outputs: config.output_names() }
    }

    /// The output of ci-router that a read in `job` comes down to, if any.
    fn resolve(&self, job: Job, read: &Read) -> Result<Option<Output>, Fault> {
        let planner = self.routed.planner;
        let is_planner_step = |read: &Read| read.from_step && planner.is(&read.owner);
        let fields = read.fields.clone().unwrap_or_default();
        if is_planner_step(read) && job.is(planner.job.id()) {
            return self.output(&read.output, &fields).map_err(|problem| ("unknown-output", problem));
        }
        if read.from_step || !planner.job.is(&read.owner) {
            return Ok(None);
        }

        let (id, output) = (planner.job.id(), &read.output);
        let not_passed =
            |message: String, help: String| Err(("output-not-passed", Problem::new(message).help(help)));
        if !job.needs_directly(id) {
            return not_passed(
                format!("`{}` reads from `{id}` without needing it", job.id()),
                format!("add `{id}` to its `needs`"),
            );
        }
        let step = planner.id().unwrap_or_else(|| "route".to_owned());
        let Some(passed) = planner.job.node.get("outputs").and_then(|outputs| outputs.get(output)) else {
            self.output(output, &fields).map_err(|problem| ("unknown-output", problem))?;
            let help = format!("add `{output}: ${{{{ steps.{step}.outputs.{output} }}}}` to its `outputs`");
            return not_passed(format!("the job `{id}` does not pass on `{output}`"), help);
        };
        match Read::of_value(passed) {
            Some(source) if is_planner_step(&source) => {
                let own_fields = source.fields.unwrap_or_default();
                let own_line = self.routed.workflow.place(passed);
                self.output(&source.output, &own_fields)
                    .map_err(|problem| ("unknown-output", problem.at(&own_line)))?;
                self.output(&source.output, &[own_fields, fields].concat())
                    .map_err(|problem| ("unknown-output", problem))
            }
            Some(source) if source.from_step && !self.has_step(&source.owner) => not_passed(
                format!(
                    "the job `{id}` takes `{output}` from a step `{}` that it does not have",
                    source.owner
                ),
                format!("give the ci-router step `id: {}`", source.owner),
            ),
            _ => Ok(None),
        }
    }

    fn has_step(&self, id: &str) -> bool {
        let mut steps = self.routed.workflow.steps().filter(|step| step.job.is(self.routed.planner.job.id()));
        steps.any(|step| step.is(id))
    }

    /// What an output, and fields within it, stand for. `plan.run.x` is the same as `run_x`.
    fn output(&self, name: &str, fields: &[String]) -> Result<Option<Output>, Problem> {
        let output =
            Problem::choose("output", name, self.outputs.iter().map(|(name, output)| (&name[..], *output)))?;
        if let (false, [field, ..]) = (matches!(output, Output::Plan | Output::Matrix(_)), fields) {
            let problem = Problem::new(format!(
                "this reads the field `{field}` of the output `{name}`, which has none"
            ));
            return Err(problem.help("the planner job should pass on the `plan` output here"));
        }
        let (Output::Plan, [section, rest @ ..]) = (output, fields) else { return Ok(Some(output)) };
        let example = serde_json::to_value(PlanObject::default()).unwrap_or_default();
        let sections: Vec<_> =
            example.as_object().into_iter().flatten().map(|(name, _)| (&name[..], ())).collect();
        Problem::choose("field of the plan", section, sections)?;
        let Some(member) = rest.first() else { return Ok(None) };
        let config = self.config;
        let jobs = || config.jobs.iter().zip(0..);
        let (kind, members): (_, Vec<(&str, Output)>) = match section.as_str() {
            "run" => ("job", jobs().map(|(job, i)| (&job.name[..], Output::Run(i))).collect()),
            "matrix" => (
                "matrix",
                jobs()
                    .filter(|(job, _)| job.has_matrix)
                    .map(|(job, i)| (&job.name[..], Output::Matrix(i)))
                    .collect(),
            ),
            "filters" => (
                "filter",
                config.filters.iter().zip(0..).map(|(f, i)| (&f.name[..], Output::Filter(i))).collect(),
            ),
            "outputs" => (
                "output",
                config.outputs.iter().zip(0..).map(|(o, i)| (&o.name[..], Output::Composed(i))).collect(),
            ),
            _ => return Ok(None),
        };
        Problem::choose(kind, member, members).map(Some)
    }
}
