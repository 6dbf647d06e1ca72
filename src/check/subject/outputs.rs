//! Which of the planner's outputs a read in a workflow comes to.

use indexmap::IndexMap;

use crate::config::{Config, Output};
use crate::index::JobId;
use crate::plan::PlanObject;
use crate::text::problem::Problem;
use crate::workflow::{Entry, Name, OutputRead, RouterStep};

/// Only these can leave a composite action.
const NATIVE_OUTPUTS: [&str; 4] = ["plan", "changes", "full", "green"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// An output, or the field of the plan that holds the same: `plan.run.x` is `run_x`.
    Output(Output),
    /// The `include` list of a job's matrix.
    Rows(JobId),
    /// Something that holds the jobs' entries, such as the whole plan.
    Everything,
    Other,
}

pub struct PlanOutputs {
    outputs: Choices<Output>,
    /// The fields of the plan. Those that are keyed by the config's names list them, and say what they are.
    sections: Choices<Option<(&'static str, Choices<Output>)>>,
    lists_files: bool,
    is_native: bool,
}

/// Things by their names in lower case, each with its name as written.
struct Choices<T>(IndexMap<String, (String, T)>);

impl PlanOutputs {
    pub fn new(config: &Config, planner: &RouterStep) -> Self {
        let mut outputs = config.output_names();
        // The `hashes` input adds to those that the config asks for.
        let hashed = planner.setting("hashes");
        for (id, filter) in config.filters.iter_enumerated() {
            let is_listed = |list: &String| {
                list.lines()
                    .any(|line| line.trim().eq_ignore_ascii_case(&filter.name))
            };
            if hashed.as_ref().is_none_or(is_listed) {
                outputs.push((format!("{}_hash", filter.name), Output::Hash(id)));
            }
        }
        let members = |name_of: &dyn Fn(Output) -> Option<String>| {
            let named = outputs
                .iter()
                .filter_map(|&(_, output)| Some((name_of(output)?, output)));
            Choices::new(named)
        };
        let keyed_sections = [
            (
                "run",
                "job",
                members(&|output| match output {
                    Output::Run(job) => Some(config.jobs[job].name.clone()),
                    _ => None,
                }),
            ),
            (
                "matrix",
                "matrix",
                members(&|output| match output {
                    Output::Matrix(job) => Some(config.jobs[job].name.clone()),
                    _ => None,
                }),
            ),
            (
                "filters",
                "filter",
                members(&|output| match output {
                    Output::Filter(filter) => Some(config.filters[filter].name.clone()),
                    _ => None,
                }),
            ),
            (
                "hashes",
                "hash",
                members(&|output| match output {
                    Output::Hash(filter) => Some(config.filters[filter].name.clone()),
                    _ => None,
                }),
            ),
            (
                "outputs",
                "output",
                members(&|output| match output {
                    Output::Composed(output) => Some(config.outputs[output].name.clone()),
                    _ => None,
                }),
            ),
        ];
        let plain = PlanObject::FIELDS.map(|name| (name.to_owned(), None));
        let keyed =
            keyed_sections.map(|(name, kind, members)| (name.to_owned(), Some((kind, members))));
        let format = planner.setting("list-files");
        Self {
            sections: Choices::new(plain.into_iter().chain(keyed)),
            outputs: Choices::new(outputs),
            lists_files: !matches!(format.as_deref(), Some("" | "none")),
            is_native: planner.entry == Entry::Native,
        }
    }

    pub fn has(&self, output: &str) -> bool {
        self.outputs.0.contains_key(output)
    }

    pub fn includes(&self, output: Output) -> bool {
        self.outputs.0.values().any(|&(_, known)| known == output)
    }

    /// What a read of the planner's step comes to. A problem stands where the wrong name is written.
    pub fn meaning(&self, read: &OutputRead) -> Result<Meaning, Problem> {
        let [name, fields @ ..] = &read.path[..] else {
            return Ok(Meaning::Everything);
        };
        match (self.output(name)?, fields) {
            (Output::Plan, []) => Ok(Meaning::Everything),
            (Output::Plan, [section, rest @ ..]) => self.field_of_the_plan(section, rest),
            (output, fields) => within(output, name, fields),
        }
    }

    fn output(&self, name: &Name) -> Result<Output, Problem> {
        let output = *self.outputs.choose("output", name)?;
        let Name { text, place } = name;
        if self.is_native && !NATIVE_OUTPUTS.contains(&text.as_str()) {
            let help = "read it from the `plan` output, or use `command: install` and then `run: ci-router action`";
            return Err(place
                .problem(format!("the native entry has no output `{text}`"))
                .help(help));
        }
        if matches!(output, Output::Files(_)) && !self.lists_files {
            let problem = place.problem(format!("there is no `{text}` without `list-files`"));
            return Err(problem.help("set it on the ci-router step"));
        }
        Ok(output)
    }

    fn field_of_the_plan(&self, section: &Name, rest: &[Name]) -> Result<Meaning, Problem> {
        match (self.sections.choose("field of the plan", section)?, rest) {
            (Some((kind, members)), [member, fields @ ..]) => {
                within(*members.choose(kind, member)?, member, fields)
            }
            _ if ["run", "matrix"].contains(&section.text.as_str()) => Ok(Meaning::Everything),
            _ => Ok(Meaning::Other),
        }
    }
}

/// The meaning of `fields` within an output other than the plan.
fn within(output: Output, name: &Name, fields: &[Name]) -> Result<Meaning, Problem> {
    let [field, rest @ ..] = fields else {
        return Ok(Meaning::Output(output));
    };
    match output {
        Output::Matrix(job) if field.text == "include" && rest.is_empty() => Ok(Meaning::Rows(job)),
        Output::Matrix(_) if field.text == "include" => Ok(Meaning::Everything),
        Output::Matrix(_) => {
            Err(Problem::unknown("field of a matrix", &field.text, ["include"]).at(&field.place))
        }
        // An item of a list.
        _ if field.text.parse::<usize>().is_ok() => Ok(Meaning::Other),
        _ => {
            let message = format!(
                "this reads the field `{}` of `{}`, which has none",
                field.text, name.text
            );
            Err(field
                .place
                .problem(message)
                .help("the planner job should pass on the `plan` output here"))
        }
    }
}

impl<T> Choices<T> {
    /// Of two with one name, the later stays.
    fn new(choices: impl IntoIterator<Item = (String, T)>) -> Self {
        let keyed = choices
            .into_iter()
            .map(|choice| (choice.0.to_lowercase(), choice));
        Self(keyed.collect())
    }

    fn choose(&self, kind: &str, name: &Name) -> Result<&T, Problem> {
        match self.0.get(&name.text) {
            Some((_, choice)) => Ok(choice),
            None => {
                let known = self.0.values().map(|(name, _)| name);
                Err(Problem::unknown(kind, &name.text, known).at(&name.place))
            }
        }
    }
}
