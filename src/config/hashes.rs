//! `hashes`, from the config or from the input.

use super::{Config, Filter};
use crate::text::problem::{Place, Problem};

/// The field that the rows of an `each` job get, if its filter is hashed.
pub const HASH_FIELD: &str = "hash";

impl Config {
    /// Adds the filter that is named at `place`.
    pub fn add_hash(&mut self, name: &str, place: &Place) -> Result<(), Problem> {
        let filter = Filter::named(&self.filters, name).map_err(|problem| problem.at(place))?;
        self.hashes.insert(filter);
        for job in self.jobs.iter_mut().filter(|job| job.each == Some(filter)) {
            job.has_hash = true;
            job.refuse_clashing_fields(&self.filters)?;
        }
        Ok(())
    }
}
