//! A config that means what a workflow's dorny/paths-filter steps mean.

use indexmap::IndexMap;

use super::conditions::{Logic, Read, Translator};
use super::patterns::list_items;
use super::{HEADER, JobLines, SIZE, Starter, is_identifier, quoted, unique};
use crate::config::{Config, Filter};
use crate::workflow::{Access, Job, Step, Value, Workflow};

pub struct DornyStep<'w> {
    pub step: Step<'w>,
    pub config: Config,
}

pub fn dorny_steps(workflow: &Workflow) -> impl Iterator<Item = Step<'_>> {
    let is_dorny = |step: &Step| {
        step.router_entry().is_some()
            || step
                .uses()
                .is_some_and(|action| action.as_str().ends_with("/paths-filter"))
    };
    workflow
        .steps()
        .filter(move |step| is_dorny(step) && step.input("filters").is_some())
}

/// A filter under its name in the config.
struct Named<'a> {
    name: String,
    step: Step<'a>,
    filter: &'a Filter,
}

/// `steps` is not empty.
pub fn from_dorny(workflow: &Workflow, steps: &[DornyStep]) -> Starter {
    let mut filters: Vec<Named> = Vec::new();
    for DornyStep { step, config } in steps {
        for filter in &config.filters {
            let clashes = |name: &str, other: &str| {
                ["", "_count", "_files"]
                    .iter()
                    .any(|suffix| name.eq_ignore_ascii_case(&format!("{other}{suffix}")))
            };
            let is_taken = |name: &str| {
                let is_a_job_output =
                    |job: Job| name.eq_ignore_ascii_case(&format!("run_{}", job.id()));
                filters
                    .iter()
                    .any(|other| clashes(name, &other.name) || clashes(&other.name, name))
                    || workflow.jobs().any(is_a_job_output)
            };
            filters.push(Named {
                name: unique(&filter.name, is_taken),
                step: *step,
                filter,
            });
        }
    }
    let filter_name = |job: &str, step: &str, name: &str| {
        let is_it = |named: &&Named| {
            named.step.job.is(job)
                && named.step.is(step)
                && named.filter.name.eq_ignore_ascii_case(name)
        };
        filters.iter().find(is_it).map(|named| named.name.clone())
    };
    let (planner, step_id) = (steps[0].step.job, steps[0].step.planner_id());
    let mut translator = Translator {
        workflow,
        filter_name: &filter_name,
        unknown: Vec::new(),
        reads_a_filter: false,
    };
    let own: IndexMap<String, (Logic, Vec<String>)> = (workflow.jobs())
        .map(|job| {
            (
                job.id().to_lowercase(),
                (
                    translator.condition(Some(job.value), true),
                    std::mem::take(&mut translator.unknown),
                ),
            )
        })
        .collect();
    let jobs: Vec<Job> = workflow
        .jobs()
        .filter(|job| translator.reads_a_filter && !job.is(planner.id()))
        .collect();

    let mut config = format!(
        "{HEADER}\n# From the paths filter in {}. Here, a leading `!` always excludes.\nfilters:\n",
        workflow.path()
    );
    config.extend(filters.iter().map(filter_lines));
    if !jobs.is_empty() {
        config += "
# As before, a path that no filter matches runs nothing. Once the filters cover the repository, remove this
# route: a path that nobody thought of will then run everything.
routes:
  - { paths: '**', run: [] }

# Each job's `if`, joined with those of the jobs that it needs.
jobs:
";
        config.extend(jobs.iter().map(|&job| job_lines(workflow, job, &own)));
    }
    config += "\n# A push to a branch is compared with its merge base with the default branch, as before.\npush: branch\n";
    config += SIZE;

    let lines = |job: &Job| JobLines {
        id: job.id().to_owned(),
        needs: job.needs().map(|(id, _)| id).collect(),
        status_guards: job
            .condition_parts()
            .iter()
            .filter(|part| {
                part.is_about_status() && part.walk().all(|part| Read::of(part).is_none())
            })
            .map(|part| match part.disjuncts() {
                [_, _, ..] if job.condition_parts().len() == 1 => format!("({})", part.text()),
                _ => part.text().to_owned(),
            })
            .collect(),
        always_runs: job.survives_a_skip()
            && own[&job.id().to_lowercase()].0 == Logic::Constant(true),
        ..JobLines::default()
    };
    let kept_inputs = ["base", "ref", "list-files", "token", "working-directory"].into_iter();
    Starter {
        config,
        notes: notes(steps, !jobs.is_empty()),
        planner_inputs: kept_inputs
            .filter_map(|name| Some((name, steps[0].step.input(name)?)))
            .collect(),
        planner: planner.id().to_owned(),
        passed_on: passed_on(planner, &step_id, &filter_name),
        step: step_id,
        jobs: jobs.iter().map(lines).collect(),
    }
}

fn notes(steps: &[DornyStep], has_jobs: bool) -> Vec<&'static str> {
    let first = steps[0].step;
    let notes = [
        (
            true,
            "Replace the paths-filter step with the step below. Keep each job's other steps and settings.",
        ),
        (
            steps.len() > 1,
            "All the workflow's filters are now outputs of that one step; remove the other filter steps.",
        ),
        (
            first.job.access("contents") == Some(Access::None),
            "Add contents: read to the planner job's permissions.",
        ),
        (
            steps
                .iter()
                .any(|dorny| dorny.step.input("list-files").is_some()),
            "In a full run, such as the pull request with this edit, file lists hold every tracked file that matches.",
        ),
        (
            !has_jobs,
            "No job's if reads a filter, so the config has no jobs and there is no gate. \
             To plan a matrix that is built from changes, give its job rows and routes, or each.",
        ),
    ];
    notes
        .into_iter()
        .filter_map(|(applies, note)| applies.then_some(note))
        .collect()
}

fn filter_lines(Named { name, filter, .. }: &Named) -> String {
    let items = list_items(&filter.paths);
    let empty = if items.is_empty() { " []" } else { "" };
    let renamed = if *name == filter.name {
        String::new()
    } else {
        format!(" # was {}", quoted(&filter.name))
    };
    let name = if is_identifier(name) {
        name.clone()
    } else {
        quoted(name)
    };
    format!("  {name}:{empty}{renamed}\n")
        + &items
            .iter()
            .map(|item| format!("    - {item}\n"))
            .collect::<String>()
}

/// GitHub skips a job when one that it needs is skipped, so their conditions are part of its own.
fn job_lines(
    workflow: &Workflow,
    job: Job,
    own: &IndexMap<String, (Logic, Vec<String>)>,
) -> String {
    let id = job.id().to_lowercase();
    let has_condition = |id: &String| {
        own.get(id)
            .is_some_and(|(logic, _)| *logic != Logic::Constant(true))
    };
    let upstream: Vec<String> = workflow
        .upstream(job)
        .into_iter()
        .filter(|id| !job.survives_a_skip() && has_condition(id))
        .collect();
    let logic = Logic::join(
        true,
        [&id]
            .into_iter()
            .chain(&upstream)
            .map(|id| own[id].0.clone()),
    );
    let inherited = match logic == own[&id].0 {
        true => String::new(),
        false => format!(
            "  # Review: GitHub skips this job when it skips one that it waits for: {}.\n",
            upstream.join(", ")
        ),
    };
    let review = |part: &String| {
        format!("  # Review: the workflow also asks `{part}`, which a plan cannot see.\n")
    };
    let condition = match logic.text() {
        text if text.starts_with(char::is_alphabetic) && !text.contains(['#', ':', '\n']) => text,
        text => quoted(&text),
    };
    own[&id].1.iter().map(review).collect::<String>()
        + &inherited
        + &format!("  {}: {condition}\n", job.id())
}

/// The planner job's present outputs, which other jobs may still read in their steps.
fn passed_on(
    planner: Job,
    step_id: &str,
    filter_name: &dyn Fn(&str, &str, &str) -> Option<String>,
) -> Vec<String> {
    let line = |name: &str, value: Value| {
        let filter = value
            .expression()
            .and_then(Read::of)
            .and_then(|read| filter_name(planner.id(), &read.owner, &read.output));
        Some(match filter.filter(|filter| is_identifier(filter)) {
            Some(filter) => format!("{name}: ${{{{ steps.{step_id}.outputs.{filter} }}}}"),
            None => format!("{name}: {}", quoted(value.text()?.trim())),
        })
    };
    let outputs = planner.value.entries_of("outputs");
    outputs
        .filter(|output| output.name() != "plan")
        .filter_map(|output| line(output.name(), output))
        .collect()
}
