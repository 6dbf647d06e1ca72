//! Reads lists of patterns from YAML.

use std::{rc::Rc, sync::Arc};

use foldhash::HashMap;
use serde_json::Value as Json;

use super::lines::lines_of;
use crate::change::Status;
use crate::pattern::{Captures, Entry, Paths, Pattern, Quantifier, Rule};
use crate::text::problem::{Place, Problem, Source};
use crate::text::yaml::{Node, Shape};

/// Characters in all of a config's distinct patterns, with braces multiplied out.
const MAX_WEIGHT: usize = 2_000_000;

pub struct PathsReader {
    source: Arc<Source>,
    quantifier: Quantifier,
    patterns: HashMap<String, (u32, Rc<Pattern>)>,
    weight: usize,
    /// Mistakes that dorny/paths-filter lets pass, so the `filters` input must too.
    pub warnings: Vec<Problem>,
}

impl PathsReader {
    pub fn new(source: &Arc<Source>, quantifier: Quantifier) -> Self {
        let source = Arc::clone(source);
        Self {
            source,
            quantifier,
            patterns: HashMap::default(),
            weight: 0,
            warnings: Vec::new(),
        }
    }

    pub fn read(&mut self, node: &Node) -> Result<Paths, Problem> {
        let mut rules = Vec::new();
        for leaf in leaves(node) {
            if !matches!(leaf.value, Shape::Map(_)) {
                for entry in self.entries(leaf)? {
                    rules.push(Rule {
                        statuses: None,
                        entries: vec![entry],
                    });
                }
            }
            for (key, patterns) in leaf.entries() {
                let statuses =
                    Some(self.statuses(&key.value, &self.source.place(key.bytes.clone()))?);
                let mut entries = Vec::new();
                for leaf in leaves(patterns) {
                    entries.extend(self.entries(leaf)?);
                }
                rules.push(Rule { statuses, entries });
            }
        }
        Ok(Paths {
            quantifier: self.quantifier,
            rules,
        })
    }

    fn statuses(&mut self, key: &str, place: &Place) -> Result<Vec<Status>, Problem> {
        let mut statuses = Vec::new();
        for name in key
            .split('|')
            .map(str::trim)
            .filter(|name| !name.is_empty())
        {
            // Other names that dorny/paths-filter documents. No change has them: a rename is two changes.
            let is_unused =
                ["copied", "renamed", "unmerged"].contains(&name.to_lowercase().as_str());
            match Status::named(name).map_err(|problem| problem.at(place)) {
                Ok(status) => statuses.push(status),
                Err(_) if is_unused && key.split('|').any(|name| Status::named(name).is_ok()) => {}
                Err(problem) if self.quantifier == Quantifier::Config => return Err(problem),
                Err(problem) => self.warnings.push(problem),
            }
        }
        Ok(statuses)
    }

    fn entries(&mut self, node: &Node) -> Result<Vec<Entry>, Problem> {
        let place = self.source.place(node.bytes.clone());
        let Shape::Scalar(Json::String(text)) = &node.value else {
            return Err(place
                .problem("expected a pattern")
                .help("write one in quotes, as in 'src/**'"));
        };
        let lines = lines_of(text, node, &self.source).into_iter();
        lines
            .map(|(line, place)| self.pattern(&line, place))
            .collect()
    }

    pub fn pattern(&mut self, text: &str, place: Place) -> Result<Entry, Problem> {
        if !self.patterns.contains_key(text) {
            let captures = if self.quantifier == Quantifier::Config {
                Captures::On
            } else {
                Captures::Off
            };
            let pattern = Pattern::parse(text, captures).map_err(|problem| problem.at(&place))?;
            self.weight += pattern.weight();
            if self.weight > MAX_WEIGHT {
                return Err(place.problem("there are too many patterns").help(format!(
                    "the limit is {MAX_WEIGHT} characters with braces multiplied out; use wildcards instead of lists"
                )));
            }
            self.patterns.insert(
                text.to_owned(),
                (self.patterns.len() as u32, Rc::new(pattern)),
            );
        }
        let (id, pattern) = &self.patterns[text];
        Ok(Entry {
            pattern: Rc::clone(pattern),
            id: *id,
            place,
        })
    }
}

/// The items of nested lists, which is what anchors make.
pub fn leaves(node: &Node) -> Vec<&Node> {
    match &node.value {
        Shape::List(items) => items.iter().flat_map(leaves).collect(),
        _ => vec![node],
    }
}
