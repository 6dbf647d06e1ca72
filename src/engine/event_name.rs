//! The names of GitHub's events. A misspelt one would make every condition on it false.

use super::problem::Problem;

pub const DEFAULT: &str = "pull_request";

const PULL_REQUEST: &str = "pull_request pull_request_target pull_request_review pull_request_review_comment";
const OTHERS: &str = "push merge_group schedule workflow_dispatch branch_protection_rule check_run check_suite \
    create delete deployment deployment_status discussion discussion_comment fork gollum issue_comment issues \
    label milestone page_build public registry_package release repository_dispatch status watch workflow_call \
    workflow_run";

fn all() -> impl Iterator<Item = &'static str> + Clone {
    PULL_REQUEST.split(' ').chain(OTHERS.split(' '))
}

pub fn is_pull_request(name: &str) -> bool {
    PULL_REQUEST.split(' ').any(|event| event == name)
}

pub fn known(name: &str) -> Result<&'static str, Problem> {
    Problem::choose("event", name, all().map(|event| (event, event)))
}

/// Refuses only a near miss, since GitHub adds events.
pub fn check_spelling(name: &str) -> Result<(), Problem> {
    match known(name) {
        Err(problem) if all().any(|event| strsim::osa_distance(event, name) <= 2) => Err(problem),
        _ => Ok(()),
    }
}
