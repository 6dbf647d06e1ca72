//! What `check` found.

use foldhash::HashSet;

use crate::text::problem::{Problem, Severity};

pub struct Finding {
    pub id: &'static str,
    pub severity: Severity,
    pub problem: Problem,
}

#[derive(Default)]
pub struct Findings(Vec<Finding>);

impl Findings {
    /// Keeps each problem once: many readers can come upon one broken output, and many runs upon one file.
    pub fn add(&mut self, id: &'static str, severity: Severity, problems: Vec<Problem>) {
        let mut seen = HashSet::default();
        for problem in problems {
            let place = problem.place.as_ref();
            let position = place.map(|place| (place.source.name.clone(), place.bytes.start));
            if seen.insert((problem.message.clone(), position)) {
                self.0.push(Finding {
                    id,
                    severity,
                    problem,
                });
            }
        }
    }

    pub fn all(&self) -> &[Finding] {
        &self.0
    }

    pub fn of(&self, severity: Severity) -> impl Iterator<Item = &Finding> {
        self.0
            .iter()
            .filter(move |finding| finding.severity == severity)
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.of(severity).count()
    }
}
