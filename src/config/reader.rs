//! From the config file's text to a `Config`.

use std::sync::Arc;

use super::file::{ConfigFile, SizeEntry, TestEntry};
use super::order::dependencies_first;
use super::paths::leaves;
use super::size::{self, SizeLimit};
use super::{Composed, Config, Filter, PathsReader, PushMode, Route, Test};
use crate::change::{Change, Status};
use crate::event_name;
use crate::expression::{Condition, GITHUB_PROPERTIES, Names, Variable};
use crate::pattern::Quantifier;
use crate::text::problem::{Place, Problem, Source};
use crate::text::yaml::{self, Entries, Located, Node, Shape};

impl Config {
    pub fn read(source: &Arc<Source>) -> Result<Self, Problem> {
        let file = yaml::parse::<Option<ConfigFile>>(source)?.unwrap_or_default();
        let names = Names::new(keys(&file.filters), keys(&file.outputs));
        let reader = Reader {
            source,
            names: &names,
        };
        let mut paths = PathsReader::new(source, Quantifier::Config);

        let filters = read_filters(source, &file.filters, &mut paths)?;
        let (outputs, output_order) = reader.outputs(&file.outputs)?;
        let (jobs, job_order) = reader.jobs(&file.jobs, &filters)?;
        let mut routes = Vec::new();
        for route in &file.routes {
            let targets = reader.targets(&route.run, &jobs)?;
            routes.push(Route {
                place: reader.place(&route.paths),
                paths: paths.read(&route.paths)?,
                targets,
            });
        }
        let tests = (1..)
            .zip(&file.tests)
            .map(|(number, test)| reader.test(number, test, &jobs));
        let config = Self {
            full: file.full.map(|node| reader.condition(&node)).transpose()?,
            push: file
                .push
                .map_or(Ok(PushMode::Before), |mode| reader.push_mode(&mode))?,
            size: file.size.map_or(Ok(SizeLimit::default()), |size| {
                reader.size(&size, &mut paths)
            })?,
            tests: tests.collect::<Result<_, _>>()?,
            filters,
            outputs,
            output_order,
            routes,
            jobs,
            job_order,
            names,
            is_filters_input: false,
        };
        config.check_output_names()?;
        Ok(config)
    }
}

pub fn read_filters(
    source: &Arc<Source>,
    entries: &Entries<Node>,
    paths: &mut PathsReader,
) -> Result<Vec<Filter>, Problem> {
    let read = |(name, node): &(Located<String>, Node)| {
        let place = source.place(name.bytes.clone());
        if node.is_null() {
            let problem = place.problem(format!("the filter `{}` has no patterns", name.value));
            return Err(problem.help("list some, or write `[]`"));
        }
        Ok(Filter {
            name: name.value.clone(),
            place,
            paths: paths.read(node)?,
        })
    };
    entries.0.iter().map(read).collect()
}

fn keys<T>(entries: &Entries<T>) -> impl Iterator<Item = &str> {
    entries.0.iter().map(|(name, _)| name.value.as_str())
}

pub struct Reader<'a> {
    source: &'a Arc<Source>,
    names: &'a Names,
}

impl Reader<'_> {
    pub fn place<T>(&self, located: &Located<T>) -> Place {
        self.source.place(located.bytes.clone())
    }

    pub fn text<M>(&self, node: &Located<Shape<M>>, expected: &str) -> Result<String, Problem> {
        node.text()
            .ok_or_else(|| self.place(node).problem(format!("expected {expected}")))
    }

    pub fn condition<M>(&self, node: &Located<Shape<M>>) -> Result<Condition, Problem> {
        Condition::compile(
            &self.text(node, "a condition")?,
            self.place(node),
            self.names,
        )
    }

    fn outputs(&self, entries: &Entries<Node>) -> Result<(Vec<Composed>, Vec<usize>), Problem> {
        let mut outputs = Vec::new();
        for (name, node) in &entries.0 {
            outputs.push(Composed {
                name: name.value.clone(),
                place: self.place(name),
                condition: self.condition(node)?,
            });
        }
        let output_index = |variable: &Variable| {
            if let Variable::Output(i) = variable {
                Some(usize::from(*i))
            } else {
                None
            }
        };
        let reads = |output: &Composed| {
            output
                .condition
                .variables
                .iter()
                .filter_map(output_index)
                .collect()
        };
        let order = dependencies_first(
            "outputs",
            outputs.iter().map(|o| (&o.name[..], &o.place, reads(o))),
        )?;
        Ok((outputs, order))
    }

    fn push_mode(&self, mode: &Located<String>) -> Result<PushMode, Problem> {
        let modes = [
            ("before", PushMode::Before),
            ("branch", PushMode::Branch),
            ("last-success", PushMode::LastSuccess),
        ];
        Problem::choose("push mode", &mode.value, modes)
            .map_err(|problem| problem.at(&self.place(mode)))
    }

    fn size(
        &self,
        size: &Located<Shape<SizeEntry>>,
        paths: &mut PathsReader,
    ) -> Result<SizeLimit, Problem> {
        let limit = |text: String, place: Place| {
            size::parse_limit(&text).map_err(|problem| problem.at(&place))
        };
        let mut size_limit = SizeLimit::default();
        let Shape::Map(entry) = &size.value else {
            size_limit.bytes = limit(self.text(size, "a size, or `off`")?, self.place(size))?;
            return Ok(size_limit);
        };
        if let Some(node) = &entry.limit {
            size_limit.bytes = limit(self.text(node, "a size")?, self.place(node))?;
        }
        if !entry.allow.is_null() {
            size_limit.allow = paths.read(&entry.allow)?;
        }
        Ok(size_limit)
    }

    fn test(&self, number: usize, entry: &TestEntry, jobs: &[super::Job]) -> Result<Test, Problem> {
        let mut changes = Vec::new();
        let mut add = |paths: &Node, status| {
            leaves(paths).into_iter().try_for_each(|path| {
                changes.push(Change::new(
                    self.text(path, "a path")?.trim_start_matches("./"),
                    status,
                ));
                Ok(())
            })
        };
        for item in entry.changed.items() {
            if item.entries().is_empty() {
                add(item, Status::Present)?;
            }
            for (key, paths) in item.entries() {
                add(
                    paths,
                    Status::named(&key.value).map_err(|problem| problem.at(&self.place(key)))?,
                )?;
            }
        }
        let known = |name: &Located<String>| {
            event_name::known(&name.value).map_err(|problem| problem.at(&self.place(name)))
        };
        let event = entry
            .event
            .as_ref()
            .map_or(Ok(event_name::DEFAULT), known)?;
        let branch = if event_name::is_pull_request(event) {
            "topic"
        } else {
            "main"
        };
        let mut github = event_name::sample_context(event, branch, "main");
        for (key, value) in entry.github.entries() {
            if !GITHUB_PROPERTIES.contains(&key.value.as_str()) {
                return Err(
                    Problem::unknown("key", &key.value, GITHUB_PROPERTIES).at(&self.place(key))
                );
            }
            github[&key.value] = value.to_json();
        }
        Ok(Test {
            name: entry
                .name
                .clone()
                .unwrap_or_else(|| format!("number {number}")),
            place: self.place(&entry.run),
            expected: self.targets(&entry.run, jobs)?,
            changes,
            github,
        })
    }
}
