//! Sorts paths by the pattern lists that they match.

use std::{ops::Range, rc::Rc};

use foldhash::HashMap;

use super::{Entry, Paths, PatternSet, Quantifier};
use crate::change::{Change, Status};
use crate::text::problem::Problem;
use crate::tree::{Mode, TreeEntry};

/// What can be matched: a change, or a tracked file.
pub trait Subject {
    fn path(&self) -> &[u8];
    fn status(&self) -> Status;
    fn is_submodule(&self) -> bool;
}

impl Subject for Change {
    fn path(&self) -> &[u8] {
        &self.path
    }

    fn status(&self) -> Status {
        self.status
    }

    fn is_submodule(&self) -> bool {
        self.is_submodule
    }
}

impl Subject for TreeEntry {
    fn path(&self) -> &[u8] {
        &self.path
    }

    fn status(&self) -> Status {
        Status::Present
    }

    fn is_submodule(&self) -> bool {
        self.mode == Mode::Submodule
    }
}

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

/// The ids of the patterns that a path matches, in order.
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
    /// The lists that the path matches, in order.
    pub lists: Vec<usize>,
    /// Those of them that it matches only as a submodule which they look into.
    partly: Vec<usize>,
}

/// Neighbouring paths that match alike.
pub struct Group {
    pub positions: Range<usize>,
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
        let looks_inside = || self.inside_submodule.binary_search(&entry.id).is_ok();
        self.is_exact(entry) || (!entry.pattern.negated && looks_inside())
    }
}

impl Match {
    pub fn has(&self, list: usize) -> bool {
        self.lists.binary_search(&list).is_ok()
    }

    /// The list matches the path, and if that is a submodule, not just a part of it.
    pub fn has_wholly(&self, list: usize) -> bool {
        self.has(list) && !self.partly.contains(&list)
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
        let mut negative_lists = Vec::new();
        for (index, list) in lists.iter().enumerate() {
            for entry in list.entries() {
                let users = users.entry(entry.id).or_default();
                if users.is_empty() {
                    patterns.push((entry.id, &*entry.pattern));
                }
                users.push(index);
            }
            let asks_nothing = list.quantifier == Quantifier::Every && list.rules.is_empty();
            if asks_nothing || list.entries().any(|entry| entry.pattern.negated) {
                negative_lists.push(index);
            }
        }
        Self {
            lists,
            patterns: PatternSet::new(patterns),
            users,
            negative_lists,
            judged: HashMap::default(),
        }
    }

    pub fn groups(&mut self, subjects: &[impl Subject]) -> Result<Vec<Group>, Problem> {
        let mut groups: Vec<Group> = Vec::new();
        let mut hits = Hits {
            status: Status::Present,
            exact: Vec::new(),
            inside_submodule: Vec::new(),
        };
        for (position, subject) in subjects.iter().enumerate() {
            hits.status = subject.status();
            self.patterns.matches(subject.path(), &mut hits.exact)?;
            hits.inside_submodule.clear();
            if subject.is_submodule() {
                hits.inside_submodule = self.patterns.inside_submodule(subject.path())?;
            }
            match groups.last_mut() {
                Some(group) if group.matched.hits == hits => group.positions.end += 1,
                _ => groups.push(Group {
                    positions: position..position + 1,
                    matched: self.judge(&hits),
                }),
            }
        }
        Ok(groups)
    }

    fn judge(&mut self, hits: &Hits) -> Rc<Match> {
        if let Some(known) = self.judged.get(hits) {
            return Rc::clone(known);
        }
        let patterns = hits.exact.iter().chain(&hits.inside_submodule);
        let users = patterns.flat_map(|id| &self.users[id]);
        let mut lists: Vec<usize> = users.chain(&self.negative_lists).copied().collect();
        lists.sort_unstable();
        lists.dedup();
        lists.retain(|&list| self.lists[list].matches(hits.status, |entry| hits.is_hit(entry)));

        let is_whole = |list: usize| {
            hits.inside_submodule.is_empty()
                || self.lists[list].matches(hits.status, |entry| hits.is_exact(entry))
        };
        let partly = lists
            .iter()
            .copied()
            .filter(|&list| !is_whole(list))
            .collect();
        let matched = Rc::new(Match {
            hits: hits.clone(),
            lists,
            partly,
        });
        self.judged.insert(hits.clone(), Rc::clone(&matched));
        matched
    }
}
