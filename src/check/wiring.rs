//! Does the workflow read what the plan holds?

use super::{Findings, Routed};
use crate::check::model::{Job, Read, Step};
use crate::config::{Config, Output};
use crate::plan::PlanObject;
use crate::text::problem::Problem;

/// A problem, and the id of its finding.
type Fault = (&'static str, Problem);

#[derive(PartialEq)]
pub enum Meaning {
    Output(Output),
    /// Computed from ci-router's outputs, in a way that is not followed here.
    Derived,
    Unrelated,
}

pub fn reads(config: &Config, routed: Routed, findings: &mut Findings) {
    let wiring = Wiring::new(config, routed);
    for job in routed.workflow.jobs() {
        for (read, node) in Read::under(job.node) {
            if let Err((id, problem)) = wiring.resolve(job, &read) {
                let place = problem
                    .place
                    .clone()
                    .unwrap_or_else(|| routed.workflow.place(node));
                findings.error(id, problem.at(&place));
            }
        }
    }
}

/// The gate finds the plan among the planner job's outputs.
pub fn plan_reaches_the_gate(Routed { workflow, planner }: Routed, findings: &mut Findings) {
    let outputs = planner
        .job
        .node
        .get("outputs")
        .into_iter()
        .flat_map(Read::under);
    if !outputs
        .map(|(read, _)| read)
        .any(|read| read.output == "plan" && read.fields.is_none())
    {
        let problem = workflow
            .place(planner.job.key)
            .problem("this job does not pass on `plan`, so the gate is always red");
        findings.error(
            "output-not-passed",
            problem.help(how_to_pass_on("plan", planner)),
        );
    }
}

fn how_to_pass_on(output: &str, planner: Step) -> String {
    format!(
        "add `{output}: ${{{{ steps.{}.outputs.{output} }}}}` to its `outputs`",
        planner.planner_id()
    )
}

pub struct Wiring<'a> {
    config: &'a Config,
    routed: Routed<'a>,
    outputs: Vec<(String, Output)>,
}

impl<'a> Wiring<'a> {
    pub fn new(config: &'a Config, routed: Routed<'a>) -> Self {
        Self {
            config,
            routed,
            outputs: config.output_names(),
        }
    }

    /// The output of ci-router that a read in `job` comes down to.
    pub fn resolve(&self, job: Job, read: &Read) -> Result<Meaning, Fault> {
        let planner = self.routed.planner;
        let is_planner_step = |read: &Read| read.from_step && planner.is(&read.owner);
        let fields = read.fields.clone().unwrap_or_default();
        if is_planner_step(read) && job.is(planner.job.id()) {
            return self
                .output(&read.output, &fields)
                .map_err(|problem| ("unknown-output", problem));
        }
        if read.from_step || !planner.job.is(&read.owner) {
            return Ok(Meaning::Unrelated);
        }

        let (id, output) = (planner.job.id(), &read.output);
        let not_passed = |message: String, help: String| {
            Err(("output-not-passed", Problem::new(message).help(help)))
        };
        if !job.needs_directly(id) {
            return not_passed(
                format!("`{}` reads from `{id}` without needing it", job.id()),
                format!("add `{id}` to its `needs`"),
            );
        }
        let step = planner.planner_id();
        let Some(passed) = planner
            .job
            .node
            .get("outputs")
            .and_then(|outputs| outputs.get(output))
        else {
            self.output(output, &fields)
                .map_err(|problem| ("unknown-output", problem))?;
            let help = how_to_pass_on(output, planner);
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
            Some(source) if source.from_step && planner.job.step(&source.owner).is_none() => {
                not_passed(
                    format!(
                        "the job `{id}` takes `{output}` from a step `{}` that it does not have",
                        source.owner
                    ),
                    format!("give the ci-router step `id: {}`", source.owner),
                )
            }
            None if passed
                .text()
                .is_some_and(|text| text.contains(&format!("steps.{step}.outputs"))) =>
            {
                Ok(Meaning::Derived)
            }
            _ => Ok(Meaning::Unrelated),
        }
    }

    /// What an output, and fields within it, stand for. `plan.run.x` is the same as `run_x`.
    fn output(&self, name: &str, fields: &[String]) -> Result<Meaning, Problem> {
        let output = Problem::choose(
            "output",
            name,
            self.outputs
                .iter()
                .map(|(name, output)| (&name[..], *output)),
        )?;
        let lists_files = self
            .routed
            .planner
            .input("list-files")
            .is_some_and(|format| format != "none");
        if matches!(output, Output::Files(_)) && !lists_files {
            return Err(
                Problem::new(format!("there is no `{name}` without `list-files`"))
                    .help("set it on the ci-router step"),
            );
        }
        if let (false, [field, ..]) = (matches!(output, Output::Plan | Output::Matrix(_)), fields) {
            let problem = Problem::new(format!(
                "this reads the field `{field}` of the output `{name}`, which has none"
            ));
            return Err(problem.help("the planner job should pass on the `plan` output here"));
        }
        let (Output::Plan, [section, rest @ ..]) = (output, fields) else {
            return Ok(Meaning::Output(output));
        };
        let example = serde_json::to_value(PlanObject::default()).unwrap_or_default();
        let sections: Vec<_> = example
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| (&name[..], ()))
            .collect();
        Problem::choose("field of the plan", section, sections)?;
        let Some(member) = rest.first() else {
            return Ok(Meaning::Unrelated);
        };
        let config = self.config;
        let jobs = || config.jobs.iter().zip(config.jobs.keys());
        let (kind, members): (_, Vec<(&str, Output)>) = match section.as_str() {
            "run" => (
                "job",
                jobs()
                    .map(|(job, i)| (&job.name[..], Output::Run(i)))
                    .collect(),
            ),
            "matrix" => (
                "matrix",
                jobs()
                    .filter(|(job, _)| job.has_matrix)
                    .map(|(job, i)| (&job.name[..], Output::Matrix(i)))
                    .collect(),
            ),
            "filters" => (
                "filter",
                config
                    .filters
                    .iter()
                    .zip(config.filters.keys())
                    .map(|(f, i)| (&f.name[..], Output::Filter(i)))
                    .collect(),
            ),
            "outputs" => (
                "output",
                config
                    .outputs
                    .iter()
                    .zip(config.outputs.keys())
                    .map(|(o, i)| (&o.name[..], Output::Composed(i)))
                    .collect(),
            ),
            _ => return Ok(Meaning::Unrelated),
        };
        if let ("matrix", [_, field, ..]) = (section.as_str(), rest) {
            Problem::choose("field of a matrix", field, [("include", ())])?;
        }
        Problem::choose(kind, member, members).map(Meaning::Output)
    }
}
