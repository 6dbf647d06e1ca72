//! Lists of patterns, as filters, routes and `size.allow` write them.

use std::rc::Rc;

use super::Pattern;
use crate::change::Status;
use crate::text::problem::Place;

/// How the rules of a list combine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quantifier {
    /// The config file: one include and no exclude. With no includes, everything else.
    #[default]
    Config,
    Some,
    Every,
    SomeWithExcludes,
}

#[derive(Default)]
pub struct Paths {
    pub quantifier: Quantifier,
    pub rules: Vec<Rule>,
}

/// One pattern, or the patterns under one status key.
pub struct Rule {
    pub statuses: Option<Vec<Status>>,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub pattern: Rc<Pattern>,
    /// Shared by the equal patterns of one config.
    pub id: u32,
    pub place: Place,
}

impl Paths {
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.rules.iter().flat_map(|rule| &rule.entries)
    }

    pub fn includes(&self) -> impl Iterator<Item = &Entry> {
        self.entries().filter(|entry| !entry.pattern.negated)
    }

    /// `is_hit` says whether an entry's pattern, taken without its `!`, matches the path.
    pub fn matches(&self, status: Status, is_hit: impl Fn(&Entry) -> bool) -> bool {
        status.possibilities().iter().any(|status| {
            let applies = |rule: &&Rule| {
                rule.statuses
                    .as_ref()
                    .is_none_or(|statuses| statuses.contains(status))
            };
            let holds = |rule: &Rule| {
                applies(&rule)
                    && rule
                        .entries
                        .iter()
                        .any(|entry| is_hit(entry) != entry.pattern.negated)
            };
            let applicable = || {
                self.rules
                    .iter()
                    .filter(applies)
                    .flat_map(|rule| &rule.entries)
            };
            let any_hit = |negated| {
                applicable().any(|entry| entry.pattern.negated == negated && is_hit(entry))
            };
            match self.quantifier {
                Quantifier::Some => self.rules.iter().any(holds),
                Quantifier::Every => self.rules.iter().all(holds),
                Quantifier::Config if self.includes().next().is_none() => {
                    applicable().next().is_some() && !any_hit(true)
                }
                Quantifier::Config | Quantifier::SomeWithExcludes => {
                    any_hit(false) && !any_hit(true)
                }
            }
        })
    }
}
