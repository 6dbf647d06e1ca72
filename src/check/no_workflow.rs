//! No workflow plans from the config.

use super::Subject;
use crate::text::problem::Problem;

pub fn check(subject: &Subject) -> Vec<Problem> {
    let Some(path) = subject.config_file.filter(|_| subject.routed.is_empty()) else {
        return Vec::new();
    };
    let message = format!("no workflow plans from {path}, so none was audited");
    let help = "add the README's planner job to a workflow, or correct the `config` input of the one there";
    vec![Problem::new(message).help(help)]
}
