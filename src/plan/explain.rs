//! The reasons in a plan, in words.

use super::{Cause, FullRun, Plan};
use crate::text::prose::{Prose, code, prose};

impl FullRun {
    pub fn explain(&self) -> Prose {
        match self {
            Self::NoDiff(reason) => prose!["there is no diff: ", reason],
            Self::ConfigChanged(path) => prose!["the config ", code(path), " changed"],
            Self::WorkflowChanged(path) => prose!["the workflow ", code(path), " changed"],
            Self::Unclaimed(path) => prose![code(path), " matches no filter and no route"],
            Self::Condition(text) => prose![code(text), " holds"],
        }
    }
}

impl Plan<'_> {
    pub fn explain(&self, cause: &Cause) -> Prose {
        let config = self.config;
        match cause {
            Cause::Always => prose!["always"],
            Cause::FullRun | Cause::Route { change: None, .. } => prose!["full run"],
            Cause::Route {
                route,
                change: Some(change),
            } => self.explain_route(*change, *route),
            Cause::Condition {
                text,
                witness: None,
            } => prose![code(text), " holds"],
            Cause::Condition {
                text,
                witness: Some((filter, path)),
            } => {
                let name = &config.filters[*filter].name;
                let matches = prose![code(path), " matches the filter ", code(name)];
                if text == name {
                    matches
                } else {
                    prose![code(text), " holds: ", matches]
                }
            }
            Cause::NeededBy(job) => prose![code(&config.jobs[*job].name), " needs it"],
            Cause::Each(change) => prose![code(&self.matches.changes[*change].path), " changed"],
        }
    }

    pub fn explain_route(&self, change: usize, route: usize) -> Prose {
        let pattern = self
            .matches
            .pattern_of(change, route)
            .map(|pattern| prose![code(pattern), " "]);
        let line = format!("on line {}", self.config.routes[route].place.line());
        prose![
            code(&self.matches.changes[change].path),
            " takes the route ",
            pattern.unwrap_or_default(),
            line
        ]
    }

    /// Why a job, or a row that it lacks, does not run.
    pub fn explain_skip(&self, index: usize) -> Prose {
        let (job, plan) = (&self.config.jobs[index], &self.jobs[index]);
        let mut targets = self.config.routes.iter().flat_map(|route| &route.targets);
        let mut reasons = Vec::new();
        if plan.whole.is_some() {
            reasons.push(prose![if plan.rows.is_empty() {
                "it has no rows"
            } else {
                "the row's own if is false"
            }]);
        } else {
            reasons.extend(
                job.condition
                    .as_ref()
                    .map(|condition| prose![code(condition.text()), " is false"]),
            );
            reasons.extend(job.each.map(|filter| {
                prose![
                    "no ",
                    code(&self.config.filters[filter].name),
                    " value changed"
                ]
            }));
            if reasons.is_empty() || targets.any(|target| target.jobs.contains(&index)) {
                reasons.push(prose!["no changed path is routed to it"]);
            }
        }
        Prose::join(reasons, ", and ")
    }
}
