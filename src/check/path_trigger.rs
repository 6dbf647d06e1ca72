//! A path filter under `on` can keep the gate from ever reporting.

use super::Subject;
use crate::event_name;
use crate::text::problem::Problem;
use crate::workflow::PATH_KEYS;

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (routed, gate) in subject.gated() {
        for (event, settings) in routed.run.workflow.triggers() {
            // A release or a deployment may call the gated workflow without being a required check itself.
            if gate.job.run != routed.run && !event_name::is_pull_request(&event) {
                continue;
            }
            // Pull requests post the check. Without these paths, a push that needs no job would enter the
            // concurrency group, and could drop the run of one that does.
            let workflow = routed.run.workflow;
            if event == "push"
                && workflow.trigger("pull_request").is_some()
                && workflow.root().get("concurrency").is_some()
            {
                continue;
            }
            for filter in PATH_KEYS.into_iter().filter_map(|key| settings.get(key)) {
                let message = format!(
                    "`{}` can keep this workflow from starting, and then the gate never reports",
                    filter.name()
                );
                let problem = filter.key_place().problem(message);
                problems.push(problem.help("remove it, and route those paths in the config"));
            }
        }
    }
    problems
}
