//! Conditions: GitHub's expression language over filters, outputs, `only.*`, `full` and `github.*`.

mod evaluate;
mod implication;

use foldhash::HashMap;
use github_actions_expressions::{
    Error, Expr, SpannedExpr, call::Function, literal::Literal, op::BinOp,
};

pub use self::evaluate::Scope;
use crate::event_name;
use crate::text::problem::{Place, Problem};

/// GitHub's own limit.
const MAX_BYTES: usize = 21_000;
/// A chain of operators is a tree as deep as it is long, and is walked by recursion.
const MAX_OPERATORS: usize = 500;

/// The properties of `github` that a container action can see. Each but `event` is a `GITHUB_*` variable.
pub const GITHUB_PROPERTIES: [&str; 24] = [
    "actor",
    "actor_id",
    "api_url",
    "base_ref",
    "event",
    "event_name",
    "head_ref",
    "job",
    "ref",
    "ref_name",
    "ref_protected",
    "ref_type",
    "repository",
    "repository_id",
    "repository_owner",
    "repository_owner_id",
    "run_attempt",
    "run_id",
    "run_number",
    "server_url",
    "sha",
    "triggering_actor",
    "workflow",
    "workflow_ref",
];

/// A boolean that a condition reads. Filters and outputs are known by their position in the config.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    Filter(usize),
    Only(usize),
    Output(usize),
    Full,
}

/// The names that conditions may use. As on GitHub, case does not matter.
#[derive(Default)]
pub struct Names(HashMap<String, Variable>);

impl Names {
    pub const RESERVED: [&str; 6] = ["full", "only", "github", "true", "false", "null"];

    pub fn new<'a>(
        filters: impl Iterator<Item = &'a str>,
        outputs: impl Iterator<Item = &'a str>,
    ) -> Self {
        let filters = filters
            .enumerate()
            .map(|(index, name)| (name.to_lowercase(), Variable::Filter(index)));
        let outputs = outputs
            .enumerate()
            .map(|(index, name)| (name.to_lowercase(), Variable::Output(index)));
        Self(
            filters
                .chain(outputs)
                .chain([("full".to_owned(), Variable::Full)])
                .collect(),
        )
    }

    /// The variable that `expression` is, if it is one.
    fn variable(&self, expression: &Expr) -> Option<Variable> {
        match path_of(expression)?.as_slice() {
            [name] => self.0.get(name).copied(),
            [kind, name] => match (kind.as_str(), self.0.get(name)?) {
                ("only", Variable::Filter(index)) => Some(Variable::Only(*index)),
                // For a name that the expression language cannot spell: `filters['apps/web']`.
                ("filters", filter @ Variable::Filter(_)) => Some(*filter),
                _ => None,
            },
            _ => None,
        }
    }

    fn sorted(&self, keep: impl Fn(&Variable) -> bool) -> Vec<&str> {
        let mut names: Vec<&str> = self
            .0
            .iter()
            .filter(|(_, v)| keep(v))
            .map(|(name, _)| &name[..])
            .collect();
        names.sort_unstable();
        names
    }
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub text: String,
    pub place: Place,
    pub variables: Vec<Variable>,
}

impl Condition {
    pub fn compile(text: &str, place: Place, names: &Names) -> Result<Self, Problem> {
        let text = unwrapped(text).to_owned();
        let mut variables = Vec::new();
        parse(&text)
            .and_then(|tree| check(&tree, names, &mut variables))
            .map_err(|problem| problem.at(&place))?;
        Ok(Self {
            text,
            place,
            variables,
        })
    }

    /// The first filter that stands directly under a `!`.
    pub fn negated_filter(&self, names: &Names) -> Option<usize> {
        fn find(expression: &Expr, names: &Names) -> Option<usize> {
            match expression {
                Expr::UnExpr { expr, .. }
                    if let Some(Variable::Filter(filter)) = names.variable(expr) =>
                {
                    Some(filter)
                }
                _ => children(expression)
                    .into_iter()
                    .find_map(|child| find(child, names)),
            }
        }
        find(&parse(&self.text).ok()?.inner, names)
    }

    pub fn is_constant(&self, value: bool) -> bool {
        self.text
            .eq_ignore_ascii_case(if value { "true" } else { "false" })
    }
}

/// An expression without the optional `${{ }}` around it.
pub fn unwrapped(text: &str) -> &str {
    let text = text.trim();
    text.strip_prefix("${{")
        .and_then(|inner| inner.strip_suffix("}}"))
        .unwrap_or(text)
        .trim()
}

pub fn parse(text: &str) -> Result<SpannedExpr<'_>, Problem> {
    if text.len() > MAX_BYTES || text.matches(['&', '|', '=', '<', '>']).count() > 2 * MAX_OPERATORS
    {
        return Err(Problem::new(format!(
            "this condition is longer than {MAX_BYTES} bytes or {MAX_OPERATORS} operators"
        ))
        .help("move parts of it into `outputs`"));
    }
    Expr::parse(text).map_err(|error| {
        let cause = match error {
            Error::Syntax(error) => match text.get(error.offset..).unwrap_or_default().chars().take(20).collect::<String>() {
                rest if rest.is_empty() => format!("{} at its end", error.message),
                rest => format!("{} at `{}`", error.message, rest.replace('\u{a0}', "<no-break space>")),
            },
            Error::Call(error) => error.to_string(),
            Error::Depth => "it is nested too deeply".to_owned(),
        };
        Problem::new(format!("this condition is not valid: {cause}"))
            .help("use GitHub's syntax: &&, ||, !, ==, and 'single quotes' around text\nfor a filter whose name is not all ASCII letters, digits, `-` and `_`, write filters['its name']")
    })
}

/// `a.b['c']` as its lower-cased names. None for anything but a plain chain of names.
pub fn path_of(expression: &Expr) -> Option<Vec<String>> {
    let Expr::Context(context) = expression else {
        return None;
    };
    context.parts.iter().map(|part| name_of(part)).collect()
}

/// The lower-cased name in `.name` or `['name']`.
pub fn name_of(part: &Expr) -> Option<String> {
    match part {
        Expr::Identifier(name) => Some(name.as_str().to_lowercase()),
        Expr::Index(index) => match &index.inner {
            Expr::Literal(Literal::String(name)) => Some(name.to_lowercase()),
            _ => None,
        },
        _ => None,
    }
}

pub fn children<'a, 'src>(expression: &'a Expr<'src>) -> Vec<&'a SpannedExpr<'src>> {
    match expression {
        Expr::Call(call) => call.args.iter().collect(),
        Expr::Context(context) => context.parts.iter().collect(),
        Expr::BinExpr(binary) => vec![&binary.lhs, &binary.rhs],
        Expr::UnExpr { expr, .. } | Expr::Index(expr) => vec![expr],
        Expr::Literal(_) | Expr::Star | Expr::Identifier(_) => Vec::new(),
    }
}

/// Refuses what GitHub would quietly read as false, and so turn into a skipped job.
fn check(
    expression: &SpannedExpr,
    names: &Names,
    variables: &mut Vec<Variable>,
) -> Result<(), Problem> {
    if let Some(variable) = names.variable(expression) {
        variables.push(variable);
        return Ok(());
    }
    match &expression.inner {
        Expr::Context(context) if matches!(context.parts[0].inner, Expr::Identifier(_)) => {
            let name = |index: usize| context.parts.get(index).and_then(|part| name_of(part));
            match (name(0).unwrap_or_default().as_str(), name(1)) {
                ("github", Some(property)) if !GITHUB_PROPERTIES.contains(&property.as_str()) => {
                    return Err(Problem::unknown(
                        "property of `github`",
                        &property,
                        GITHUB_PROPERTIES,
                    ));
                }
                ("github", _) => {}
                ("only" | "filters", filter) => {
                    let filters = names.sorted(|variable| matches!(variable, Variable::Filter(_)));
                    return Err(Problem::unknown(
                        "filter",
                        &filter.unwrap_or_default(),
                        filters,
                    ));
                }
                ("inputs", _) => {
                    return Err(Problem::new("conditions cannot see `inputs`")
                        .help("use `github.event.inputs`"));
                }
                _ => {
                    return Err(Problem::unknown(
                        "name",
                        expression.origin.raw,
                        names.sorted(|_| true),
                    ));
                }
            }
        }
        Expr::BinExpr(binary) if matches!(binary.op, BinOp::Eq | BinOp::Neq) => {
            for (one, other) in [(&binary.lhs, &binary.rhs), (&binary.rhs, &binary.lhs)] {
                let Expr::Literal(Literal::String(text)) = &other.inner else {
                    continue;
                };
                if path_of(one).is_some_and(|path| path == ["github", "event_name"]) {
                    event_name::check_spelling(text)?;
                }
                if names.variable(one).is_some()
                    && ["true", "false"].contains(&text.to_lowercase().as_str())
                {
                    let name = one.origin.raw;
                    return Err(Problem::new(format!(
                        "`{name}` is a boolean, and never equals the text '{text}'"
                    ))
                    .help(format!("write `{name}` or `!{name}`")));
                }
            }
        }
        Expr::Call(call) if is_status_function(&call.func) || call.func == Function::HashFiles => {
            return Err(Problem::new(format!(
                "`{}` has no value while the plan is made",
                expression.origin.raw
            ))
            .help("keep it in the workflow's own `if`"));
        }
        _ => {}
    }
    children(expression)
        .into_iter()
        .try_for_each(|child| check(child, names, variables))
}

/// What job ids and the names in expressions are made of.
pub fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

pub fn is_status_function(function: &Function) -> bool {
    matches!(
        function,
        Function::Success | Function::Always | Function::Cancelled | Function::Failure
    )
}
