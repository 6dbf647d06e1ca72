//! Jobs are planned, and no workflow that plans them has a gate.

use super::Subject;
use crate::text::problem::Problem;

pub fn check(subject: &Subject) -> Vec<Problem> {
    if subject.has_a_gate() || subject.config.jobs.is_empty() {
        return Vec::new();
    }
    let mut problems = Vec::new();
    // One that only other repositories call may have its gate there.
    for routed in subject
        .routed
        .iter()
        .filter(|routed| !routed.run.workflow.is_only_called())
    {
        let outermost = routed.planner.step.job.outermost();
        let problem = outermost
            .value
            .key_place()
            .problem("this workflow plans jobs, but has no gate");
        let help = "a skipped job passes a required check; add a last job with `command: gate`, and require that";
        problems.push(problem.help(help));
    }
    problems
}
