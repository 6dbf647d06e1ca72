//! The booleans that conditions read.

use serde_json::Value as Json;

use super::Matches;
use crate::change::Change;
use crate::config::Config;
use crate::expression::{Condition, Possible, Truths, Variable};
use crate::index::{PerFilter, PerOutput};
use crate::text::problem::Problem;

pub struct Variables {
    pub filters: PerFilter<bool>,
    only: PerFilter<bool>,
    pub outputs: PerOutput<bool>,
    pub full: bool,
    /// In a full run, the values that some change could give each output.
    possible_outputs: PerOutput<Possible>,
}

impl Variables {
    pub fn of_changes(matches: &Matches<Change>, github: &Json) -> Result<Self, Problem> {
        let filters = || matches.config.filters.keys();
        let variables = Self {
            filters: filters().map(|filter| matches.count(filter) > 0).collect(),
            only: filters().map(|filter| matches.is_only(filter)).collect(),
            outputs: PerOutput::new(),
            possible_outputs: PerOutput::new(),
            full: false,
        };
        variables.with_outputs(matches.config, github)
    }

    pub fn of_full_run(config: &Config, github: &Json) -> Result<Self, Problem> {
        let variables = Self {
            filters: vec![true; config.filters.len()].into(),
            only: vec![false; config.filters.len()].into(),
            outputs: PerOutput::new(),
            possible_outputs: PerOutput::new(),
            full: true,
        };
        let mut variables = variables.with_outputs(config, github)?;
        variables
            .possible_outputs
            .resize(config.outputs.len(), Possible::Either);
        for &output in &config.output_order {
            let condition = &config.outputs[output].condition;
            variables.possible_outputs[output] = variables.possible(condition, config, github)?;
        }
        Ok(variables)
    }

    fn with_outputs(mut self, config: &Config, github: &Json) -> Result<Self, Problem> {
        self.outputs.resize(config.outputs.len(), false);
        for &output in &config.output_order {
            self.outputs[output] = self.holds(&config.outputs[output].condition, config, github)?;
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

    /// The values that the condition can have. In a full run a filter stands for any change, so it can have both.
    pub fn possible(
        &self,
        condition: &Condition,
        config: &Config,
        github: &Json,
    ) -> Result<Possible, Problem> {
        if !self.full {
            return self.holds(condition, config, github).map(Possible::Only);
        }
        let value_of = |variable| match variable {
            Variable::Filter(_) => Possible::Either,
            Variable::Output(output) => self.possible_outputs[output],
            Variable::Only(_) | Variable::Full => Possible::Only(self.value_of(variable)),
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
