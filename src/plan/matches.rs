//! Which filters and routes each change matches.

use std::{
    borrow::Cow,
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
};

use bstr::ByteSlice;

use crate::change::{Change, Status};
use crate::config::Config;
use crate::pattern::Captured;
use crate::pattern::matcher::{Match, Matcher, Stretch};
use crate::text::problem::Problem;

pub struct Matches<'a> {
    pub config: &'a Config,
    pub changes: Cow<'a, [Change]>,
    pub stretches: Vec<Stretch>,
    /// For each filter, then each route: how many changes match it, and the first of them.
    tallies: Vec<(usize, usize)>,
    /// For each route, the first change that takes it.
    first_taking: Vec<Option<usize>>,
    /// For each filter. Kept, as every job, test and replayed commit asks the same of the tracked files.
    any_status_values: Vec<OnceCell<CapturedValues>>,
}

/// What a filter captures from a set of changes.
#[derive(Default)]
pub struct CapturedValues {
    pub values: BTreeMap<Captured, Witness>,
    /// A change that matches the filter and captures nothing, so it concerns every value.
    pub shared: Option<usize>,
}

pub struct Witness {
    pub change: usize,
    /// Some change with this value is not a deletion.
    pub exists: bool,
}

impl<'a> Matches<'a> {
    pub fn new(
        config: &'a Config,
        changes: Cow<'a, [Change]>,
        matcher: &RefCell<Matcher>,
    ) -> Result<Self, Problem> {
        let stretches = matcher.borrow_mut().stretches(&changes)?;
        let mut tallies = vec![(0, 0); config.path_lists().count()];
        let mut first_taking = vec![None; config.routes.len()];
        for stretch in stretches.iter().rev() {
            for &list in &stretch.matched.lists {
                tallies[list] = (
                    tallies[list].0 + stretch.changes.len(),
                    stretch.changes.start,
                );
            }
            routes_taken(config, &stretch.matched)
                .for_each(|route| first_taking[route] = Some(stretch.changes.start));
        }
        let any_status_values = config.filters.iter().map(|_| OnceCell::new()).collect();
        Ok(Self {
            config,
            changes,
            stretches,
            tallies,
            first_taking,
            any_status_values,
        })
    }

    pub fn count(&self, filter: usize) -> usize {
        self.tallies[filter].0
    }

    pub fn first(&self, filter: usize) -> Option<&Change> {
        (self.count(filter) > 0).then(|| &self.changes[self.tallies[filter].1])
    }

    pub fn files(&self, filter: usize) -> impl Iterator<Item = &Change> {
        self.changes_where(move |matched| matched.has(filter))
    }

    pub fn unclaimed(&self) -> impl Iterator<Item = &Change> {
        self.changes_where(|matched| matched.lists.is_empty())
    }

    pub fn is_only(&self, filter: usize) -> bool {
        self.count(filter) == self.changes.len()
            && !self.changes.is_empty()
            && self
                .stretches
                .iter()
                .all(|stretch| stretch.matched.has_exactly(filter))
    }

    pub fn first_taking(&self, route: usize) -> Option<usize> {
        self.first_taking[route]
    }

    /// The first change that matches the route, whether or not an earlier route takes it.
    pub fn first_matching(&self, route: usize) -> Option<usize> {
        let (count, first) = self.tallies[self.config.filters.len() + route];
        (count > 0).then_some(first)
    }

    /// The route that a change ends at.
    pub fn route_of(&self, change: usize) -> Option<usize> {
        routes_taken(self.config, self.match_of(change)).last()
    }

    /// The pattern that brings a change to a route. None if the route only excludes.
    pub fn pattern_of(&self, change: usize, route: usize) -> Option<&'a str> {
        let matched = self.match_of(change);
        let entry = self.config.routes[route]
            .paths
            .includes()
            .find(|entry| matched.is_hit(entry))?;
        Some(&entry.pattern.text)
    }

    pub fn captured(&self, filter: usize) -> CapturedValues {
        self.captured_where(filter, |matched| matched.has(filter))
    }

    /// For tracked files: a value exists whichever statuses the filter asks for.
    pub fn captured_with_any_status(&self, filter: usize) -> &CapturedValues {
        let paths = &self.config.filters[filter].paths;
        let keep = |matched: &Match| {
            Status::EXACT
                .iter()
                .any(|&status| paths.matches(status, |entry| matched.is_hit(entry)))
        };
        self.any_status_values[filter].get_or_init(|| self.captured_where(filter, keep))
    }

    fn captured_where(&self, filter: usize, keep: impl Fn(&Match) -> bool) -> CapturedValues {
        let mut captured = CapturedValues::default();
        for stretch in self
            .stretches
            .iter()
            .filter(|stretch| keep(&stretch.matched))
        {
            let hits: Vec<_> = self.config.filters[filter]
                .paths
                .includes()
                .filter(|e| stretch.matched.is_hit(e))
                .collect();
            for index in stretch.changes.clone() {
                let change = &self.changes[index];
                let path = change.path.to_str_lossy();
                for entry in &hits {
                    let as_directory = || {
                        change
                            .is_submodule
                            .then(|| entry.pattern.captured(&format!("{path}/")))?
                    };
                    let Some(value) = entry.pattern.captured(&path).or_else(as_directory) else {
                        captured.shared.get_or_insert(index);
                        continue;
                    };
                    let witness = captured.values.entry(value).or_insert(Witness {
                        change: index,
                        exists: false,
                    });
                    witness.exists |= change.status != Status::Deleted;
                }
            }
        }
        captured
    }

    fn match_of(&self, change: usize) -> &Match {
        &self.stretches[self
            .stretches
            .partition_point(|stretch| stretch.changes.end <= change)]
        .matched
    }

    fn changes_where(&self, keep: impl Fn(&Match) -> bool) -> impl Iterator<Item = &Change> {
        self.stretches
            .iter()
            .filter(move |stretch| keep(&stretch.matched))
            .flat_map(|stretch| &self.changes[stretch.changes.clone()])
    }
}

/// The first route that matches, and before it any that only look into a changed submodule.
fn routes_taken(config: &Config, matched: &Match) -> impl Iterator<Item = usize> {
    let filters = config.filters.len();
    let routes = &matched.lists[matched.lists.partition_point(|&list| list < filters)..];
    let end = routes
        .iter()
        .position(|&list| matched.has_exactly(list))
        .map_or(routes.len(), |first| first + 1);
    routes[..end].iter().map(move |list| list - filters)
}
