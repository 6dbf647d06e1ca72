//! One judgement for every test, whatever it is compared with.

use foldhash::HashSet;
use indexmap::IndexSet;

use super::{Baseline, FlakyTests, Outcome, Run, Statuses, TestId, TestResult};
use crate::text::problem::Problem;

/// In the order in which they are shown. The red ones come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    NewFailure,
    LostProtection,
    NowPassing,
    ControlMissing,
    ControlSkipped,
    ControlMismatch,
    ControlFailed,
    Infrastructure,
    Flaky,
    Improved,
    Changed,
    Stale,
    KnownFailure,
}

impl Kind {
    pub const ALL: [(Self, &str); 13] = [
        (Self::NewFailure, "new_failures"),
        (Self::LostProtection, "lost_protection"),
        (Self::NowPassing, "now_passing"),
        (Self::ControlMissing, "control_missing"),
        (Self::ControlSkipped, "control_skipped"),
        (Self::ControlMismatch, "control_mismatch"),
        (Self::ControlFailed, "control_failed"),
        (Self::Infrastructure, "infrastructure"),
        (Self::Flaky, "flaky"),
        (Self::Improved, "improved"),
        (Self::Changed, "changed"),
        (Self::Stale, "stale"),
        (Self::KnownFailure, "known_failures"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn is_red(self) -> bool {
        self < Self::Flaky
    }
}

pub struct Finding<'a> {
    pub kind: Kind,
    pub id: &'a TestId,
    pub before: Option<&'a TestResult>,
    pub after: Option<&'a TestResult>,
    /// It differs from the base revision, or with none, from what the baseline expects.
    pub is_change: bool,
}

pub struct Verdict<'a> {
    pub findings: Vec<Finding<'a>>,
    /// Every test was skipped.
    pub nothing_ran: bool,
}

impl Verdict<'_> {
    pub fn count(&self, kind: Kind) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.kind == kind)
            .count()
    }

    /// A new baseline settles new and fixed failures. Anything else that is red casts doubt on the data.
    pub fn a_new_baseline_settles_it(&self) -> bool {
        let is_settled =
            |kind: Kind| !kind.is_red() || matches!(kind, Kind::NewFailure | Kind::NowPassing);
        !self.nothing_ran && self.findings.iter().all(|finding| is_settled(finding.kind))
    }

    pub fn is_green(&self) -> bool {
        !self.nothing_ran && !self.findings.iter().any(|finding| finding.kind.is_red())
    }
}

pub struct Evidence<'a> {
    pub head: &'a Run,
    pub known: Option<&'a Baseline>,
    pub base: Option<&'a Run>,
    /// The failing tests, run again without the change.
    pub control: Option<&'a Run>,
    pub flaky: &'a FlakyTests,
    pub statuses: &'a Statuses,
}

impl<'a> Evidence<'a> {
    pub fn judge(&self) -> Result<Verdict<'a>, Problem> {
        self.refuse_unknown_statuses()?;
        let known: IndexSet<&TestId> = self
            .known
            .iter()
            .flat_map(|known| known.resolve(self.head))
            .map(|(id, _)| id)
            .collect();
        let others = self
            .base
            .iter()
            .flat_map(|base| base.results.keys())
            .chain(known.iter().copied());
        let absent: HashSet<&TestId> = others
            .filter(|id| !self.head.results.contains_key(*id))
            .collect();

        let mut findings = Vec::new();
        for (id, after) in self
            .head
            .results
            .iter()
            .map(|(id, result)| (id, Some(result)))
            .chain(absent.into_iter().map(|id| (id, None)))
        {
            let before = self.base.and_then(|base| base.results.get(id));
            let Some(mut kind) = self.kind(id, before, after, known.contains(id)) else {
                continue;
            };
            let is_failure = after.is_some_and(|after| after.outcome == Outcome::Failed);
            if (kind.is_red() || is_failure) && self.flaky.contains(id)
                || kind.is_red() && after.is_some_and(TestResult::has_flaky_error)
            {
                kind = Kind::Flaky;
            }
            let is_change = if self.base.is_some() {
                differ(before, after)
            } else {
                kind != Kind::KnownFailure
            };
            findings.push(Finding {
                kind,
                id,
                before,
                after,
                is_change,
            });
        }
        findings.sort_unstable_by_key(|finding| (finding.kind, finding.id));
        Ok(Verdict {
            findings,
            nothing_ran: self.head.counts.tests == self.head.counts.skipped,
        })
    }

    /// None for a test with nothing to say about it.
    fn kind(
        &self,
        id: &TestId,
        before: Option<&TestResult>,
        after: Option<&TestResult>,
        is_known: bool,
    ) -> Option<Kind> {
        let is_protected = |result: Option<&TestResult>| {
            result.is_some_and(|result| self.statuses.is_protected(result))
        };
        let is = |result: Option<&TestResult>, outcome| {
            result.is_some_and(|result| result.outcome == outcome)
        };
        if let Some(failure) = after.filter(|after| after.outcome == Outcome::Failed) {
            let is_expected = is_known || before.is_some_and(TestResult::is_firm_failure);
            return Some(match self.doubt_about(id, failure) {
                Some(doubt) => doubt,
                None if !is_expected => Kind::NewFailure,
                None if is_protected(before) => Kind::LostProtection,
                None => Kind::KnownFailure,
            });
        }
        let is_better = is(before, Outcome::Failed) && is(after, Outcome::Passed)
            || !is_protected(before) && is_protected(after);
        Some(match (before, after) {
            _ if is_protected(before) && !is_protected(after) => Kind::LostProtection,
            _ if is_known && is(after, Outcome::Passed) => Kind::NowPassing,
            (None, None) => Kind::Stale,
            (Some(before), Some(after)) if is_better && before.parameters == after.parameters => {
                Kind::Improved
            }
            _ if self.base.is_some() && differ(before, after) => Kind::Changed,
            _ => return None,
        })
    }

    /// Why a failure cannot be put down to the code under test.
    fn doubt_about(&self, id: &TestId, result: &TestResult) -> Option<Kind> {
        let from_control = self
            .control
            .and_then(|control| match control.results.get(id) {
                None => Some(Kind::ControlMissing),
                Some(control) if control.outcome == Outcome::Skipped => Some(Kind::ControlSkipped),
                Some(control) if control.parameters != result.parameters => {
                    Some(Kind::ControlMismatch)
                }
                Some(control) => {
                    (control.outcome != Outcome::Passed).then_some(Kind::ControlFailed)
                }
            });
        from_control.or(result
            .failure
            .as_ref()?
            .is_infrastructure
            .then_some(Kind::Infrastructure))
    }

    fn refuse_unknown_statuses(&self) -> Result<(), Problem> {
        let mut results = [Some(self.head), self.base, self.control]
            .into_iter()
            .flatten()
            .flat_map(|run| &run.results);
        match results
            .find(|(id, result)| result.outcome == Outcome::Unknown && !self.flaky.contains(id))
        {
            Some((id, result)) => Err(Problem::new(format!(
                "the test `{id}` has the unknown status `{}`",
                result.status
            ))
            .help("known are FAILED, ERROR, SKIPPED, PASSED, and those that `--passing` names")),
            None => Ok(()),
        }
    }
}

/// A skipped test's parameters are not compared: it may never have received them.
fn differ(before: Option<&TestResult>, after: Option<&TestResult>) -> bool {
    match (before, after) {
        (Some(before), Some(after)) => {
            !before.status.eq_ignore_ascii_case(&after.status)
                || before.outcome != Outcome::Skipped && before.parameters != after.parameters
        }
        _ => before.is_some() != after.is_some(),
    }
}
