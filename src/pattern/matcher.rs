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
    /// For a submodule: those that could match some file in it, and those that match them all.
    inside_submodule: Vec<u32>,
    covering_submodule: Vec<u32>,
}

pub struct Match {
    hits: Hits,
    /// The lists that the path matches, in order.
    pub lists: Vec<usize>,
    /// For a submodule, how much of it each of them matches. Empty for a file.
    extents: Vec<Extent>,
}

/// How much of a path a list matches. Only a submodule can be matched in part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Some of the files in it, perhaps.
    Part,
    /// Its own path, and not all the files in it.
    OwnPath,
    /// All the files in it, and not its own path.
    Contents,
    Whole,
}

impl Extent {
    pub fn includes_own_path(self) -> bool {
        matches!(self, Self::OwnPath | Self::Whole)
    }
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
            && self.covering_submodule.iter().eq(&other.covering_submodule)
    }
}

impl Hits {
    fn is_exact(&self, entry: &Entry) -> bool {
        self.exact.binary_search(&entry.id).is_ok()
    }

    fn looks_inside(&self, entry: &Entry) -> bool {
        self.inside_submodule.binary_search(&entry.id).is_ok()
    }

    fn is_hit(&self, entry: &Entry) -> bool {
        self.is_exact(entry) || (!entry.pattern.negated && self.looks_inside(entry))
    }

    /// For a list that matches this submodule.
    fn extent(&self, list: &Paths) -> Extent {
        if list
            .entries()
            .any(|entry| entry.pattern.negated && self.looks_inside(entry))
        {
            return Extent::Part;
        }
        let covers = |entry: &Entry| self.covering_submodule.binary_search(&entry.id).is_ok();
        let own_path = list.matches(self.status, |entry| self.is_exact(entry));
        match (own_path, list.matches(self.status, covers)) {
            (true, true) => Extent::Whole,
            (true, false) => Extent::OwnPath,
            (false, true) => Extent::Contents,
            (false, false) => Extent::Part,
        }
    }
}

impl Match {
    pub fn has(&self, list: usize) -> bool {
        self.lists.binary_search(&list).is_ok()
    }

    /// None if the list does not match.
    pub fn extent(&self, list: usize) -> Option<Extent> {
        let position = self.lists.binary_search(&list).ok()?;
        Some(self.extents.get(position).copied().unwrap_or(Extent::Whole))
    }

    /// Some list answers for the path, and not just for a part of it.
    pub fn is_claimed(&self) -> bool {
        self.lists
            .iter()
            .any(|&list| self.extent(list) != Some(Extent::Part))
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
            covering_submodule: Vec::new(),
        };
        for (position, subject) in subjects.iter().enumerate() {
            hits.status = subject.status();
            self.patterns.matches(subject.path(), &mut hits.exact)?;
            hits.inside_submodule.clear();
            hits.covering_submodule.clear();
            if subject.is_submodule() {
                hits.inside_submodule = self.patterns.inside_submodule(subject.path())?;
                hits.covering_submodule = self.patterns.covering_submodule(subject.path())?;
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

        let mut extents = Vec::new();
        if !hits.inside_submodule.is_empty() {
            extents.extend(lists.iter().map(|&list| hits.extent(self.lists[list])));
        }
        let matched = Rc::new(Match {
            hits: hits.clone(),
            lists,
            extents,
        });
        self.judged.insert(hits.clone(), Rc::clone(&matched));
        matched
    }
}
