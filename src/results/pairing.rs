//! Which test of another run is the same as which test of this one.

use foldhash::HashMap;

use super::{Run, Test, TestId, TestName};

type ByName<'a> = HashMap<&'a TestName, Vec<&'a TestId>>;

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
        // One look-up for each test, as there can be hundreds of thousands.
        let mut is_in_head = vec![false; other.tests.len()];
        let mut arrivals: ByName = HashMap::default();
        for id in head.tests.keys() {
            match other.tests.get_index_of(id) {
                Some(index) => is_in_head[index] = true,
                None => arrivals.entry(&id.name).or_default().push(id),
            }
        }
        let mut departures: ByName = HashMap::default();
        for (id, is_in_head) in other.tests.keys().zip(is_in_head) {
            if !is_in_head {
                departures.entry(&id.name).or_default().push(id);
            }
        }

        let (mut moved, mut missing) = (HashMap::default(), Vec::new());
        for (name, departed) in departures {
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
