//! The names of the action's outputs, which GitHub compares without case.

use indexmap::IndexMap;

use super::Config;
use crate::expression::Names;
use crate::text::problem::{Place, Problem};

/// What an output holds. Each number is an index into the config's filters, outputs or jobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Filter(usize),
    Count(usize),
    Files(usize),
    Composed(usize),
    Run(usize),
    Matrix(usize),
    Changes,
    Full,
    Plan,
}

impl Output {
    pub const OWN: [(&str, Self); 3] = [
        ("changes", Self::Changes),
        ("full", Self::Full),
        ("plan", Self::Plan),
    ];
}

impl Config {
    /// Every output, by name. Where names collide, a filter's own wins.
    pub fn output_names(&self) -> Vec<(String, Output)> {
        let mut unique = IndexMap::new();
        for (name, output) in self.claims() {
            unique.entry(name.to_lowercase()).or_insert((name, output));
        }
        unique.into_values().collect()
    }

    pub(super) fn check_output_names(&self) -> Result<(), Problem> {
        let mut taken = IndexMap::new();
        for (name, output) in self.claims() {
            let is_chosen = matches!(output, Output::Filter(_) | Output::Composed(_));
            let key = name.to_lowercase();
            let first = *taken.entry(key.clone()).or_insert(output);
            let Some(place) = self.place_of(output).or(self.place_of(first)) else {
                continue;
            };
            if name.is_empty()
                || name.contains(['=', '\n', '\r'])
                || name.contains("<<")
                || name.ends_with('<')
            {
                let problem = place.problem(format!(
                    "GitHub cannot take `{name}` as the name of an output"
                ));
                return Err(problem.help("rename it, without `=`, `<` or a line break"));
            }
            if is_chosen && !self.is_filters_input && Names::RESERVED.contains(&key.as_str()) {
                return Err(place
                    .problem(format!("`{name}` is a reserved name"))
                    .help("rename it"));
            }
            if first != output && (is_chosen || !self.is_filters_input) {
                let other = match (self.place_of(first), self.place_of(output)) {
                    (Some(first), Some(_)) => format!("one from line {}", first.line()),
                    _ => "one of ci-router's own".to_owned(),
                };
                let problem = place.problem(format!("the output `{name}` collides with {other}"));
                return Err(problem.help("rename one of them; GitHub ignores case in these names"));
            }
        }
        Ok(())
    }

    fn claims(&self) -> Vec<(String, Output)> {
        let filters = self.filters.iter().enumerate();
        let mut claims: Vec<_> = filters
            .clone()
            .map(|(i, f)| (f.name.clone(), Output::Filter(i)))
            .collect();
        for (index, filter) in filters {
            claims.push((format!("{}_count", filter.name), Output::Count(index)));
            claims.push((format!("{}_files", filter.name), Output::Files(index)));
        }
        claims.extend(
            self.outputs
                .iter()
                .enumerate()
                .map(|(i, output)| (output.name.clone(), Output::Composed(i))),
        );
        for (index, job) in self.jobs.iter().enumerate() {
            claims.push((format!("run_{}", job.name), Output::Run(index)));
            claims.extend(
                job.has_matrix
                    .then(|| (format!("matrix_{}", job.name), Output::Matrix(index))),
            );
        }
        claims.extend(Output::OWN.map(|(name, output)| (name.to_owned(), output)));
        claims
    }

    fn place_of(&self, output: Output) -> Option<&Place> {
        match output {
            Output::Filter(index) | Output::Count(index) | Output::Files(index) => {
                Some(&self.filters[index].place)
            }
            Output::Composed(index) => Some(&self.outputs[index].place),
            Output::Run(index) | Output::Matrix(index) => Some(&self.jobs[index].place),
            Output::Changes | Output::Full | Output::Plan => None,
        }
    }
}
