//! Can ci-router's own steps work where they are?

use super::{Findings, Routed};
use crate::expression::unwrapped;
use crate::text::yaml::Node;

pub fn check(Routed { workflow, planner }: Routed, findings: &mut Findings) {
    let gate = workflow.gate();
    for runner in [planner]
        .iter()
        .chain(&gate)
        .filter_map(|step| step.job.node.get("runs-on"))
    {
        // A runner of one's own can have any label, but GitHub gives it one for its system.
        let lacks_docker = |label: &String| {
            let label = label.to_lowercase();
            let system = if runner.items().len() == 1 {
                label.split('-').next()
            } else {
                Some(&label[..])
            };
            matches!(system, Some("macos" | "windows")) || label == "ubuntu-slim"
        };
        if let Some(label) = runner
            .items()
            .iter()
            .filter_map(Node::text)
            .find(lacks_docker)
        {
            let problem = workflow
                .place(runner)
                .problem(format!("a container action cannot run on `{label}`"));
            findings.error(
                "wrong-runner",
                problem.help("use a Linux runner with Docker, such as `ubuntu-latest`"),
            );
        }
    }

    let is_context =
        |input: String| input.contains("${{") && !unwrapped(&input).eq_ignore_ascii_case("needs");
    if let Some(gate) = gate.filter(|gate| !gate.input("needs").is_some_and(is_context)) {
        let problem = workflow
            .place(gate.node.get("with").unwrap_or(gate.node))
            .problem("the gate is not given the `needs` context");
        findings.error(
            "gate-without-needs",
            problem.help("pass `needs: ${{ toJSON(needs) }}`"),
        );
    }

    if let Some((key, _)) = workflow.permissions_without_contents(planner.job) {
        let problem = workflow
            .place(key)
            .problem("in a private repository, the planner cannot fetch with these permissions");
        findings.warning("no-read-permission", problem.help("add `contents: read`"));
    }
}
