//! The walks over any graph or tree: of jobs, packages, workflows or expressions.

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

/// The root of a tree and all below it: each node before its children, and those from left to right.
pub fn outermost_first<T>(root: &T, children: fn(&T) -> Vec<&T>) -> impl Iterator<Item = &T> {
    let mut pending = vec![root];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend(children(next).into_iter().rev());
        Some(next)
    })
}
