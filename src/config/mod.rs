//! The config: read, validated, and with every name resolved. The `filters` input becomes one too.

mod file;
mod filters_input;
mod jobs;
mod order;
mod output_names;
mod paths;
mod reader;
#[cfg(test)]
mod schema;
pub mod size;
mod targets;

use serde_json::Value as Json;

use self::size::SizeLimit;
pub use self::{
    jobs::{Job, MAX_ROWS, Row},
    output_names::Output,
    paths::PathsReader,
    targets::Target,
};
use crate::change::Change;
use crate::expression::{Condition, Names};
use crate::pattern::Paths;
use crate::text::problem::Place;

pub const DEFAULT_PATH: &str = ".github/ci-router.yml";

#[derive(Default)]
pub struct Config {
    pub filters: Vec<Filter>,
    pub outputs: Vec<Composed>,
    /// Indexes into `outputs`, each after those that it reads.
    pub output_order: Vec<usize>,
    pub routes: Vec<Route>,
    pub jobs: Vec<Job>,
    /// Indexes into `jobs`, each after those that it needs.
    pub job_order: Vec<usize>,
    pub full: Option<Condition>,
    pub push: PushMode,
    pub size: SizeLimit,
    pub tests: Vec<Test>,
    pub names: Names,
    pub is_filters_input: bool,
}

pub struct Filter {
    pub name: String,
    pub place: Place,
    pub paths: Paths,
}

/// An entry of `outputs`.
pub struct Composed {
    pub name: String,
    pub place: Place,
    pub condition: Condition,
}

pub struct Route {
    pub place: Place,
    pub paths: Paths,
    pub targets: Vec<Target>,
}

pub struct Test {
    pub name: String,
    /// Where its `run` is.
    pub place: Place,
    pub changes: Vec<Change>,
    pub github: Json,
    pub expected: Vec<Target>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PushMode {
    #[default]
    Before,
    Branch,
    LastSuccess,
}

impl Config {
    pub fn job(&self, name: &str) -> Option<usize> {
        self.jobs
            .iter()
            .position(|job| job.name.eq_ignore_ascii_case(name))
    }

    /// The filters' pattern lists, then the routes'.
    pub fn path_lists(&self) -> impl Iterator<Item = &Paths> {
        self.filters
            .iter()
            .map(|filter| &filter.paths)
            .chain(self.routes.iter().map(|route| &route.paths))
    }
}
