//! Lists in which the last pattern that matches a path decides, as under `on` and in tj-actions/changed-files.

use super::Filter;
use crate::init::editor::quoted;
use crate::init::logic::Logic;
use crate::pattern::{Captures, Pattern};
use crate::text::problem::Problem;

/// In the config an exclude always wins, so each run of includes is a list of its own, with all later excludes.
pub struct Lists(Vec<Vec<String>>);

impl Lists {
    /// The patterns are in the config's syntax.
    pub fn new(patterns: &[String]) -> Result<Self, Problem> {
        let mut lists: Vec<Vec<String>> = Vec::new();
        for pattern in patterns {
            Pattern::parse(pattern, Captures::On)?;
            let is_exclude = |pattern: &String| pattern.starts_with('!');
            match lists.last_mut() {
                _ if is_exclude(pattern) => {
                    lists.iter_mut().for_each(|list| list.push(pattern.clone()))
                }
                Some(open) if !open.iter().any(is_exclude) => open.push(pattern.clone()),
                _ => lists.push(vec![pattern.clone()]),
            }
        }
        Ok(Self(lists))
    }

    /// A filter for each list. `statuses` is a key such as `added|modified`, or None for any change.
    pub fn filters(&self, name: &str, statuses: Option<&str>) -> Vec<Filter> {
        let item = |pattern: &String| match statuses {
            Some(statuses) => format!("{statuses}: {}", quoted(pattern)),
            None => quoted(pattern),
        };
        let filter = |list: &Vec<String>| Filter {
            name: name.to_owned(),
            items: list.iter().map(item).collect(),
        };
        self.0.iter().map(filter).collect()
    }
}

pub fn any_changed(filters: &[Filter]) -> Logic {
    Logic::any(filters.iter().map(Logic::changed))
}
