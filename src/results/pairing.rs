//! Which test of another run is the same as which test of this one.

use foldhash::HashMap;

use super::{Run, Test, TestId, TestName};

/// A test is the one with its name in the same suite. One that has no such partner may have moved, since
/// files are renamed and some suites are named for their shard.
pub struct Pairing<'a> {
    other: &'a Run,
    moved: HashMap<&'a TestId, &'a Test>,
    /// The other run's tests that have no partner.
    pub missing: Vec<&'a TestId>,
}

impl<'a> Pairing<'a> {
    pub fn new(head: &'a Run, other: &'a Run) -> Self {
        let mut arrivals = only_in(head, other);
        let (mut moved, mut missing) = (HashMap::default(), Vec::new());
        for (name, departed) in only_in(other, head) {
            let arrived = arrivals.remove(name).unwrap_or_default();
            // Among several, nothing says which became which. That is harmless only if they did alike.
            let status = |id: &TestId| {
                let result = &other.tests[id].result;
                (&result.status, result.cause())
            };
            let did_alike = departed.iter().all(|id| status(id) == status(departed[0]));
            if did_alike && arrived.len() == departed.len() {
                let partners = departed.into_iter().map(|id| &other.tests[id]);
                moved.extend(arrived.into_iter().zip(partners));
            } else {
                missing.extend(departed);
            }
        }
        Self {
            other,
            moved,
            missing,
        }
    }

    pub fn partner(&self, id: &TestId) -> Option<&'a Test> {
        let in_place = self.other.tests.get(id);
        in_place.or_else(|| self.moved.get(id).copied())
    }
}

fn only_in<'a>(run: &'a Run, other: &Run) -> HashMap<&'a TestName, Vec<&'a TestId>> {
    let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
    for id in run.tests.keys() {
        if !other.tests.contains_key(id) {
            by_name.entry(&id.name).or_default().push(id);
        }
    }
    by_name
}
