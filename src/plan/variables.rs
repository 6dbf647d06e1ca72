//! The booleans that conditions read.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::Matches;
use crate::change::Change;
use crate::config::Config;
use crate::expression::{Condition, Possible, Truths, Variable};
use crate::index::{FilterId, PerFilter, PerOutput};
use crate::text::problem::Problem;

#[derive(Default)]
pub struct Variables {
    pub filters: PerFilter<bool>,
    only: PerFilter<bool>,
    pub outputs: PerOutput<bool>,
    pub full: bool,
    /// The filters that are published as true, and may in fact be false: all in a full run, and otherwise
    /// those that only look into a submodule.
    uncertain: BTreeSet<FilterId>,
    possible_outputs: PerOutput<Possible>,
}

impl Variables {
    pub fn of_changes(matches: &Matches<Change>, github: &Json) -> Result<Self, Problem> {
        let filters = || matches.config.filters.keys();
        let variables = Self {
            filters: filters().map(|filter| matches.count(filter) > 0).collect(),
            only: filters().map(|filter| matches.is_only(filter)).collect(),
            uncertain: filters()
                .filter(|&filter| matches.is_guess(filter))
                .collect(),
            ..Self::default()
        };
        variables.with_outputs(matches.config, github)
    }

    pub fn of_full_run(config: &Config, github: &Json) -> Result<Self, Problem> {
        let variables = Self {
            filters: vec![true; config.filters.len()].into(),
            only: vec![false; config.filters.len()].into(),
            uncertain: config.filters.keys().collect(),
            full: true,
            ..Self::default()
        };
        variables.with_outputs(config, github)
    }

    fn with_outputs(mut self, config: &Config, github: &Json) -> Result<Self, Problem> {
        self.outputs.resize(config.outputs.len(), false);
        self.possible_outputs
            .resize(config.outputs.len(), Possible::Either);
        for &output in &config.output_order {
            let condition = &config.outputs[output].condition;
            self.outputs[output] = self.holds(condition, config, github)?;
            if !self.uncertain.is_empty() {
                self.possible_outputs[output] = self.possible(condition, config, github)?;
            }
        }
        Ok(self)
    }

    pub fn holds(
        &self,
        condition: &Condition,
        config: &Config,
        github: &Json,
    ) -> Result<bool, Problem> {
        condition.holds(&Truths {
            names: &config.names,
            value_of: &|variable| self.value_of(variable),
            github,
        })
    }

    /// The values that the condition can have. An uncertain filter can have both.
    pub fn possible(
        &self,
        condition: &Condition,
        config: &Config,
        github: &Json,
    ) -> Result<Possible, Problem> {
        if self.uncertain.is_empty() {
            return self.holds(condition, config, github).map(Possible::Only);
        }
        let value_of = |variable| match variable {
            Variable::Filter(filter) if self.uncertain.contains(&filter) => Possible::Either,
            Variable::Output(output) => self.possible_outputs[output],
            _ => Possible::Only(self.value_of(variable)),
        };
        condition.possible(&config.names, &value_of, github)
    }

    fn value_of(&self, variable: Variable) -> bool {
        match variable {
            Variable::Filter(filter) => self.filters[filter],
            Variable::Only(filter) => self.only[filter],
            Variable::Output(output) => self.outputs[output],
            Variable::Full => self.full,
        }
    }
}
