//! Many `class-glob#name` lines, matched without trying each glob on each test.

use std::cell::OnceCell;

use aho_corasick::AhoCorasick;
use foldhash::HashMap;
use indexmap::IndexSet;

use super::TestName;
use crate::pattern::wildcard::Wildcard;
use crate::text::problem::Problem;

pub struct ClassGlob {
    test: TestName,
    /// Compiling is slow, and most globs are never tried.
    compiled: OnceCell<Option<Wildcard>>,
}

impl ClassGlob {
    /// The class of `test` is the glob.
    pub fn new(test: TestName) -> Result<Self, Problem> {
        const SHORT: usize = 256;
        let compiled = OnceCell::new();
        // Nothing else can be wrong with a glob.
        if test.class.contains('[') || test.class.len() > SHORT {
            let _ = compiled.set(Some(Wildcard::new(&test.class)?));
        }
        Ok(Self { test, compiled })
    }

    fn matches(&self, class: &str) -> bool {
        if !self.literals().all(|literal| class.contains(literal)) {
            return false;
        }
        let compile = || Wildcard::new(&self.test.class).ok();
        let compiled = self.compiled.get_or_init(compile).as_ref();
        compiled.is_some_and(|glob| glob.matches(class))
    }

    /// Pieces of text that every match holds. A `/` is none, as `**/` can match nothing.
    fn literals(&self) -> impl Iterator<Item = &str> {
        outside_brackets(&self.test.class)
            .flat_map(|part| part.split(['*', '?', '/']))
            .filter(|literal| !literal.is_empty())
    }
}

/// The parts of a glob around its `[...]`, up to any `[` that is not closed.
fn outside_brackets(glob: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(glob);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some((before, inside)) = text.split_once('[') else {
            return Some(text);
        };
        let members = inside.strip_prefix(['!', '^']).unwrap_or(inside);
        // A `]` that comes first is a member.
        let members = members.strip_prefix(']').unwrap_or(members);
        rest = members.split_once(']').map(|(_, after)| after);
        Some(before)
    })
}

/// Each glob is filed under its rarest literal, and tried only on a class that holds that.
pub struct ClassGlobs {
    literals: AhoCorasick,
    /// By the test's name, then by the literal's index. A glob such as `*` has none.
    globs: HashMap<Box<str>, HashMap<Option<usize>, Vec<ClassGlob>>>,
}

impl ClassGlobs {
    pub fn new(list: Vec<ClassGlob>) -> Result<Self, Problem> {
        let mut uses: HashMap<String, usize> = HashMap::default();
        for literal in list.iter().flat_map(ClassGlob::literals) {
            *uses.entry(literal.to_owned()).or_default() += 1;
        }
        let mut literals = IndexSet::new();
        let mut globs: HashMap<_, HashMap<_, Vec<_>>> = HashMap::default();
        for glob in list {
            let rarest = glob.literals().min_by_key(|&literal| uses[literal]);
            let index = rarest.map(|literal| literals.insert_full(literal.to_owned()).0);
            let by_literal = globs.entry(glob.test.name.clone()).or_default();
            by_literal.entry(index).or_default().push(glob);
        }
        let literals = AhoCorasick::new(literals)
            .map_err(|error| Problem::new(format!("the flaky lists are too large: {error}")))?;
        Ok(Self { literals, globs })
    }

    pub fn contains(&self, test: &TestName) -> bool {
        let Some(by_literal) = self.globs.get(&test.name) else {
            return false;
        };
        let found = self.literals.find_overlapping_iter(&*test.class);
        let indexes = found.map(|found| Some(found.pattern().as_usize()));
        let mut candidates = [None]
            .into_iter()
            .chain(indexes)
            .filter_map(|index| by_literal.get(&index))
            .flatten();
        candidates.any(|glob| glob.matches(&test.class))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn the_index_never_changes_what_a_glob_matches(
            glob in r"[ab/*?!\[\]]{0,7}",
            classes in prop::collection::vec(r"[ab/!\[\]]{0,4}", 30),
        ) {
            let wildcard = Wildcard::new(&glob).unwrap();
            let indexed = ClassGlob::new(TestName::new(&glob, "t")).unwrap();
            let globs = ClassGlobs::new(vec![indexed]).unwrap();
            for class in classes {
                prop_assert_eq!(globs.contains(&TestName::new(&class, "t")), wildcard.matches(&class));
            }
        }
    }
}
