//! The parser's own tree, which borrows its text.

use github_actions_expressions::{Expr, SpannedExpr, call::Function, literal::Literal};

pub use super::parse::with_library as parse;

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

pub fn is_status_function(function: &Function) -> bool {
    matches!(
        function,
        Function::Success | Function::Always | Function::Cancelled | Function::Failure
    )
}
