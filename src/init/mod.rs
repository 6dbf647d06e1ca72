//! `init`: a first config, and the jobs that a workflow needs in order to use it.

mod conditions;
mod dorny;
mod layout;
mod patterns;

pub use self::{
    dorny::{DornyStep, dorny_steps, from_dorny},
    layout::from_layout,
};
use crate::config::Output;
use crate::expression::{Names, is_name_character};

pub struct Starter {
    pub config: String,
    /// What the user should know before they edit the workflow.
    pub notes: Vec<&'static str>,
    pub planner_inputs: Vec<(&'static str, String)>,
    /// The ids of the planner job and of its step.
    planner: String,
    step: String,
    /// The planner's outputs besides `plan`, as `name: value` lines.
    passed_on: Vec<String>,
    jobs: Vec<JobLines>,
}

/// A job to show in the workflow.
#[derive(Default)]
struct JobLines {
    id: String,
    needs: Vec<String>,
    has_matrix: bool,
    /// The parts of its present `if` that are about other jobs' status.
    status_guards: Vec<String>,
    always_runs: bool,
    /// The rest of the job, if it is a new one.
    body: &'static str,
}

const HEADER: &str = "\
# Which CI jobs does a change need? This file decides.
#   ci-router plan     what your current changes would run
#   ci-router check    run the tests below, and audit the workflow and the patterns
#   ci-router replay   what this config would have saved on past commits
";

const SIZE: &str = "
# A pull request fails if it adds or changes a file larger than this. `size: off` turns that off.
size: { limit: 1 MiB, allow: [] }
";

const GATE: &str = "  ci-result:
    name: CI result # make this the one required check
    if: always()
    needs: [NEEDS]
    runs-on: ubuntu-latest
    steps:
      - uses: org/ci-router@v1
        with:
          command: gate
          needs: ${{ toJSON(needs) }}
";

impl Starter {
    /// YAML to put under the workflow's `jobs`.
    pub fn workflow_jobs(&self) -> String {
        let Self { planner, step, .. } = self;
        let mut text = format!("  {planner}:\n    runs-on: ubuntu-latest\n    outputs:\n");
        text += &format!("      plan: ${{{{ steps.{step}.outputs.plan }}}}\n");
        text.extend(self.passed_on.iter().map(|line| format!("      {line}\n")));
        text += &format!("    steps:\n      - id: {step}\n        uses: org/ci-router@v1\n");
        if !self.planner_inputs.is_empty() {
            text += "        with:\n";
            text.extend(
                self.planner_inputs
                    .iter()
                    .map(|(name, value)| format!("          {name}: {}\n", quoted(value))),
            );
        }
        text.extend(self.jobs.iter().map(|job| job.yaml(planner)));
        if !self.jobs.is_empty() {
            let all: Vec<&str> = [planner]
                .into_iter()
                .chain(self.jobs.iter().map(|job| &job.id))
                .map(String::as_str)
                .collect();
            text += &GATE.replace("NEEDS", &all.join(", "));
        }
        text
    }
}

impl JobLines {
    fn yaml(&self, planner: &str) -> String {
        let (id, plan) = (&self.id, format!("fromJSON(needs.{planner}.outputs.plan)"));
        let others = self
            .needs
            .iter()
            .map(String::as_str)
            .filter(|need| !need.eq_ignore_ascii_case(planner));
        let needs: Vec<&str> = [planner].into_iter().chain(others).collect();
        let condition = match self.status_guards.join(" && ") {
            guards if guards.is_empty() => format!("{plan}.run.{id}"),
            guards if self.always_runs => format!("${{{{ {guards} }}}}"),
            guards => format!("${{{{ {guards} && {plan}.run.{id} }}}}"),
        };
        let mut text = format!(
            "  {id}:\n    needs: [{}]\n    if: {condition}\n",
            needs.join(", ")
        );
        if self.has_matrix {
            text += &format!("    strategy:\n      matrix: ${{{{ {plan}.matrix.{id} }}}}\n");
        }
        text + self.body
    }
}

/// A YAML string, in the quotes that need the least escaping.
fn quoted(text: &str) -> String {
    if text.contains('\'') || text.contains(char::is_control) {
        serde_json::Value::from(text).to_string()
    } else {
        format!("'{text}'")
    }
}

/// Whether GitHub's expressions can spell the name after a dot.
fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(is_name_character)
}

/// The name itself, or with a number if it is reserved or `taken`.
fn unique(name: &str, taken: impl Fn(&str) -> bool) -> String {
    let is_reserved = |name: &str| {
        Names::RESERVED
            .iter()
            .chain(&Output::OWN.map(|(name, _)| name))
            .chain(&["ci-result"])
            .any(|word| word.eq_ignore_ascii_case(name))
    };
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    std::iter::once(name.to_owned())
        .chain(numbered)
        .find(|name| !is_reserved(name) && !taken(name))
        .unwrap_or_default()
}
