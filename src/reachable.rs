//! The walk over any graph: of jobs, of outputs or of workflows.

use std::hash::Hash;

use indexmap::IndexSet;

/// The starts and all that `next` leads to from them, each once, the nearest first. Cycles do no harm.
pub fn reachable<T: Hash + Eq, Next: IntoIterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    next: impl Fn(&T) -> Next,
) -> IndexSet<T> {
    let mut found = IndexSet::from_iter(starts);
    let mut visited = 0;
    while let Some(node) = found.get_index(visited) {
        found.extend(next(node));
        visited += 1;
    }
    found
}
