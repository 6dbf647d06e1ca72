//! Sorts changes by the pattern lists that they match.

use std::{ops::Range, rc::Rc};

use foldhash::HashMap;

use super::PatternSet;
use super::{Entry, Paths, Quantifier};
use crate::change::{Change, Status};
use crate::text::problem::Problem;

pub struct Matcher<'c> {
    lists: Vec<&'c Paths>,
    patterns: PatternSet<'c>,
    /// For each pattern, the lists that hold it.
    users: HashMap<u32, Vec<usize>>,
    /// Lists that can match a path which none of their patterns does.
    negative_lists: Vec<usize>,
    /// Most paths match the same patterns as some other, so each combination is judged once.
    judged: HashMap<Hits, Rc<Match>>,
}

/// The ids of the patterns that a change matches, in order.
#[derive(Clone, Eq, Hash)]
#[expect(
    clippy::derived_hash_with_manual_eq,
    reason = "it compares the same fields"
)]
struct Hits {
    status: Status,
    exact: Vec<u32>,
    inside_submodule: Vec<u32>,
}

pub struct Match {
    hits: Hits,
    /// The lists that the change matches, in order.
    pub lists: Vec<usize>,
    /// Those of them that it matches only as a submodule which they look into.
    pub through_submodule: Vec<usize>,
}

/// Neighbouring changes that match alike.
pub struct Stretch {
    pub changes: Range<usize>,
    pub matched: Rc<Match>,
}

/// The derived comparison calls `memcmp` even for empty lists, which stalls some processors.
impl PartialEq for Hits {
    fn eq(&self, other: &Self) -> bool {
        self.status == other.status
            && self.exact.iter().eq(&other.exact)
            && self.inside_submodule.iter().eq(&other.inside_submodule)
    }
}

impl Hits {
    fn is_exact(&self, entry: &Entry) -> bool {
        self.exact.binary_search(&entry.id).is_ok()
    }

    fn is_hit(&self, entry: &Entry) -> bool {
        self.is_exact(entry)
            || !entry.pattern.negated && self.inside_submodule.binary_search(&entry.id).is_ok()
    }
}

impl Match {
    pub fn has(&self, list: usize) -> bool {
        self.lists.binary_search(&list).is_ok()
    }

    pub fn has_exactly(&self, list: usize) -> bool {
        self.has(list) && !self.through_submodule.contains(&list)
    }

    /// Whether the entry's pattern, taken without its `!`, matches.
    pub fn is_hit(&self, entry: &Entry) -> bool {
        self.hits.is_hit(entry)
    }

    pub fn pattern_ids(&self) -> impl Iterator<Item = u32> {
        self.hits
            .exact
            .iter()
            .chain(&self.hits.inside_submodule)
            .copied()
    }
}

impl<'c> Matcher<'c> {
    /// The lists must come from one `PathsReader`.
    pub fn new(lists: impl IntoIterator<Item = &'c Paths>) -> Self {
        let lists: Vec<&Paths> = lists.into_iter().collect();
        let mut users: HashMap<u32, Vec<usize>> = HashMap::default();
        let mut patterns = Vec::new();
        for (index, list) in lists.iter().enumerate() {
            for entry in list.entries() {
                let users = users.entry(entry.id).or_default();
                patterns.extend(users.is_empty().then_some((entry.id, &*entry.pattern)));
                users.push(index);
            }
        }
        let is_negative = |list: &Paths| {
            list.entries().any(|entry| entry.pattern.negated)
                || list.quantifier == Quantifier::Every && list.rules.is_empty()
        };
        let negative_lists = (0..lists.len())
            .filter(|&index| is_negative(lists[index]))
            .collect();
        Self {
            lists,
            patterns: PatternSet::new(patterns),
            users,
            negative_lists,
            judged: HashMap::default(),
        }
    }

    pub fn stretches(&mut self, changes: &[Change]) -> Result<Vec<Stretch>, Problem> {
        let mut stretches: Vec<Stretch> = Vec::new();
        let mut hits = Hits {
            status: Status::Present,
            exact: Vec::new(),
            inside_submodule: Vec::new(),
        };
        for (index, change) in changes.iter().enumerate() {
            hits.status = change.status;
            self.patterns.matches(&change.path, &mut hits.exact)?;
            hits.inside_submodule = if change.is_submodule {
                self.patterns.inside_submodule(&change.path)?
            } else {
                Vec::new()
            };
            match stretches.last_mut() {
                Some(stretch) if stretch.matched.hits == hits => stretch.changes.end += 1,
                _ => stretches.push(Stretch {
                    changes: index..index + 1,
                    matched: self.judge(&hits),
                }),
            }
        }
        Ok(stretches)
    }

    fn judge(&mut self, hits: &Hits) -> Rc<Match> {
        if let Some(known) = self.judged.get(hits) {
            return Rc::clone(known);
        }
        let users = hits
            .exact
            .iter()
            .chain(&hits.inside_submodule)
            .flat_map(|id| &self.users[id]);
        let mut lists: Vec<usize> = users.chain(&self.negative_lists).copied().collect();
        lists.sort_unstable();
        lists.dedup();
        lists.retain(|&list| self.lists[list].matches(hits.status, |entry| hits.is_hit(entry)));
        let is_exact = |list: usize| {
            hits.inside_submodule.is_empty()
                || self.lists[list].matches(hits.status, |entry| hits.is_exact(entry))
        };
        let through_submodule = lists
            .iter()
            .copied()
            .filter(|&list| !is_exact(list))
            .collect();
        let matched = Rc::new(Match {
            hits: hits.clone(),
            lists,
            through_submodule,
        });
        self.judged.insert(hits.clone(), Rc::clone(&matched));
        matched
    }
}
