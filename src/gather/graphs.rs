//! The package graphs of one run. A config without package entries has none, and reads nothing for them.

use std::cell::{OnceCell, RefCell};

use anyhow::Result;

use super::packages::{self, Cache, Question, Sides};
use crate::change::Change;
use crate::config::Config;
use crate::packages::Packages;
use crate::repo::{self, NoDiff, Snapshot};

pub struct Graphs<'a> {
    config: &'a Config,
    /// The files under test.
    pub head: &'a Snapshot<'a>,
    cache: RefCell<Cache>,
    of_head: OnceCell<Option<Packages>>,
}

pub struct GraphForPlan {
    pub packages: Option<Packages>,
    /// Set if the graph cannot be read. The changes cannot be routed then, though their sizes can be checked.
    pub failure: Option<NoDiff>,
}

impl<'a> Graphs<'a> {
    pub fn new(config: &'a Config, head: &'a Snapshot<'a>) -> Self {
        Self {
            config,
            head,
            cache: RefCell::default(),
            of_head: OnceCell::new(),
        }
    }

    /// The whole graph of the head alone, so that a hash does not depend on the base.
    pub fn of_head(&self) -> Result<Option<&Packages>> {
        if let Some(graph) = self.of_head.get() {
            return Ok(graph.as_ref());
        }
        let graph = self.read(None, Question::AnyPath)?;
        Ok(self.of_head.get_or_init(|| graph).as_ref())
    }

    /// As much of the head's graph as the config's tests need.
    pub fn for_tests(&self) -> Result<Option<Packages>> {
        let tests = self.config.tests.iter();
        let changes: Vec<Change> = tests.flat_map(|test| test.changes.clone()).collect();
        self.read(None, Question::About(&changes))
    }

    /// The graph that routes these changes.
    pub fn for_plan(&self, base: Option<&Snapshot>, changes: &[Change]) -> Result<GraphForPlan> {
        let cause = match self.read(base, Question::About(changes)) {
            Ok(packages) => {
                return Ok(GraphForPlan {
                    packages,
                    failure: None,
                });
            }
            Err(error) => error.downcast::<repo::Error>()?,
        };
        let reason = format!("the package graph cannot be read: {cause}");
        Ok(GraphForPlan {
            // The head's manifests alone may still tell which packages a full run has.
            packages: self.read(None, Question::About(&[])).unwrap_or_default(),
            failure: Some(NoDiff::Failed(repo::Error::Unavailable(reason))),
        })
    }

    fn read(&self, base: Option<&Snapshot>, question: Question) -> Result<Option<Packages>> {
        let sides = Sides {
            head: self.head,
            base,
        };
        packages::read(
            &self.config.packages,
            sides,
            question,
            &mut self.cache.borrow_mut(),
        )
    }
}
