//! The `filters` input of dorny/paths-filter, as a config.

use std::sync::Arc;

use super::reader::read_filters;
use super::{Config, Filter, PathsReader, Policies};
use crate::packages::Settings;
use crate::pattern::Quantifier;
use crate::text::problem::{Problem, Source};
use crate::text::yaml::{self, Node, Shape};

impl Quantifier {
    /// Reads the `predicate-quantifier` input.
    pub fn from_input(input: Option<&str>) -> Result<Self, Problem> {
        let choices = [
            ("some", Self::Some),
            ("every", Self::Every),
            ("some-with-excludes", Self::SomeWithExcludes),
        ];
        Problem::choose("`predicate-quantifier`", input.unwrap_or("some"), choices)
    }
}

impl Config {
    /// Whether the input names a file, rather than holding the filters themselves.
    pub fn is_filters_path(input: &str) -> bool {
        !input.trim().contains(['\n', ':'])
    }

    /// The config, and warnings about it.
    pub fn from_filters(
        source: &Arc<Source>,
        quantifier: Quantifier,
    ) -> Result<(Self, Vec<Problem>), Problem> {
        let root: Node = yaml::parse(source)?;
        let Shape::Map(mapping) = &root.value else {
            let problem = source
                .place(root.bytes)
                .problem("expected filters, each a name and its patterns");
            return Err(problem.help("for example, `docs: ['docs/**']`"));
        };
        let mut reader = PathsReader::new(source, quantifier);
        let filters = read_filters(source, &mapping.0, &mut reader)?;
        reader
            .warnings
            .extend(filters.iter().filter_map(misplaced_negation));
        let config = Self {
            filters,

            packages: Settings {
                selectors: reader.selectors,
                ..Settings::default()
            },
            policies: Policies::FILTERS_INPUT,
            ..Self::default()
        };
        config.check_output_names()?;
        Ok((config, reader.warnings))
    }
}

fn misplaced_negation(filter: &Filter) -> Option<Problem> {
    let negated = filter.paths.entries().find(|entry| entry.pattern.negated)?;
    let (name, text, has_includes) = (
        &filter.name,
        &negated.pattern.text,
        filter.paths.includes().next().is_some() || !filter.paths.packages.is_empty(),
    );
    let (message, help) = match filter.paths.quantifier {
        Quantifier::Some if has_includes || filter.paths.entries().nth(1).is_some() => (
            format!(
                "`{text}` widens the filter `{name}` to every other path, and excludes nothing"
            ),
            if has_includes {
                "to exclude, set `predicate-quantifier: some-with-excludes`"
            } else {
                "to exclude, set `predicate-quantifier: some-with-excludes` and add '**' to the filter"
            },
        ),
        Quantifier::SomeWithExcludes if !has_includes => (
            format!("the filter `{name}` only excludes, so it matches nothing"),
            "add '**' to it",
        ),
        _ => return None,
    };
    Some(negated.place.problem(message).help(help))
}
