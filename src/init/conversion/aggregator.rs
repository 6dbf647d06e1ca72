//! Finds the job that branch protection requires today: one that only looks at how the others ended.

use super::is_incidental;
use crate::expression::{Expr, Function, Kind};
use crate::init::mentions::Mention;
use crate::workflow::{Job, Step, Workflow};

const ACTIONS: [&str; 2] = ["re-actors/alls-green", "matrix-org/done-action"];

/// What a script may call if all that it does is to judge and print.
const HARMLESS_COMMANDS: &str = "[ [[ ]] ! : { } case cat do done echo elif else esac exit false fi for grep if jq local \
    printf read return set test then true while";

/// The one that waits for the most jobs, if there are several.
pub fn find(workflow: &Workflow) -> Option<Job<'_>> {
    let aggregators = workflow.jobs().filter(|&job| is_aggregator(job));
    aggregators.max_by_key(|&job| workflow.upstream(job).len())
}

/// The jobs that it lets fail, in lower case.
pub fn allowed_failures(job: Job) -> Vec<String> {
    let lists = job
        .steps()
        .filter_map(|step| step.input("allowed-failures"));
    let text = lists.collect::<Vec<_>>().join(",").to_lowercase();
    let names = text.split(|c: char| c.is_whitespace() || ",[]\"".contains(c));
    names.map(str::to_owned).collect()
}

fn is_aggregator(job: Job) -> bool {
    let has = |key: &&str| job.value.get(key).is_some();
    let does_more = [
        "strategy",
        "container",
        "environment",
        "outputs",
        "services",
    ]
    .iter()
    .any(has);
    let can_fail = job
        .steps()
        .any(|step| is_known_action(step) || script_can_fail(step));
    let reads_results = Mention::in_value(&job.value.node.to_json())
        .iter()
        .any(Mention::reads_result);
    // The jobs after it must find it run exactly when it did before.
    let is_awaited = !job.workflow.downstream(job).is_empty();
    let always_runs = job.condition_parts().iter().all(is_always);
    job.survives_a_skip()
        && job.needs().next().is_some()
        && job
            .steps()
            .all(|step| is_known_action(step) || is_incidental(step) || only_judges(step))
        && !does_more
        && can_fail
        && reads_results
        && (always_runs || !is_awaited)
}

fn is_always(part: &Expr) -> bool {
    match &part.kind {
        Kind::Not(inner) => matches!(inner.kind, Kind::Call(Function::Cancelled, _)),
        kind => matches!(kind, Kind::Call(Function::Always, _)),
    }
}

fn is_known_action(step: Step) -> bool {
    let has_fixed_exceptions = step
        .value
        .at(&["with", "allowed-failures"])
        .is_none_or(|list| list.template().is_none());
    step.uses()
        .is_some_and(|uses| ACTIONS.contains(&uses.as_str()))
        && has_fixed_exceptions
}

fn script_can_fail(step: Step) -> bool {
    commands(step)
        .iter()
        .flatten()
        .any(|command| ["exit", "false", "test", "[", "[[", "jq"].contains(&command.as_str()))
}

fn only_judges(step: Step) -> bool {
    let is_harmless = |command: &String| {
        let is_assignment_or_case = command.contains('=') || command.ends_with(')');
        is_assignment_or_case
            || HARMLESS_COMMANDS
                .split(' ')
                .any(|harmless| harmless == command)
    };
    commands(step).is_some_and(|commands| commands.iter().all(is_harmless))
}

/// The first word of each command in the step's script. None if it has no script.
fn commands(step: Step) -> Option<Vec<String>> {
    let text = step.value.get("run")?.text()?.replace("\\\n", " ");
    let after_expression = |piece| str::split_once(piece, "}}").map_or(piece, |(_, rest)| rest);
    let script = Vec::from_iter(text.split("${{").map(after_expression)).join("$x");
    let mut commands = Vec::new();
    for command in unquoted(&script).split(['\n', ';', '|', '&']) {
        let leads_on =
            |word: &&str| ["if", "elif", "then", "else", "do", "while", "!", "{"].contains(word);
        let first = command.split_whitespace().find(|word| !leads_on(word));
        // The rest of a test or of a redirection, such as `|| $a == b ]]` or `>&2`, is no command.
        commands.extend(
            first
                .filter(|word| !word.starts_with(['$', '"', '(', '1', '2']))
                .map(str::to_owned),
        );
    }
    Some(commands)
}

/// The script without its comments, and with nothing between its quotes.
fn unquoted(script: &str) -> String {
    let mut text = String::new();
    let mut characters = script.chars();
    while let Some(character) = characters.next() {
        let (closing, stand_in) = match character {
            '"' | '\'' => (character, '"'),
            '#' if text.is_empty() || text.ends_with(char::is_whitespace) => ('\n', '\n'),
            _ => {
                text.push(character);
                continue;
            }
        };
        characters.find(|&next| next == closing);
        text.push(stand_in);
    }
    text
}
