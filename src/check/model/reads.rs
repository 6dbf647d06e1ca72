//! Finds where a workflow's expressions read the outputs of a job or a step.

use github_actions_expressions::{Expr, SpannedExpr, call::Function, literal::Literal, op::BinOp};

use crate::expression::{self, name_of, path_of, unwrapped};
use crate::text::yaml::{Node, Shape};

/// `needs.<owner>.outputs.<output>` or `steps.<owner>.outputs.<output>`. Names are in lower case.
#[derive(Clone, Debug)]
pub struct Read {
    pub from_step: bool,
    pub owner: String,
    pub output: String,
    /// The fields taken after `fromJSON`. None if the output is used as text.
    pub fields: Option<Vec<String>>,
    pub usage: Usage,
    /// The expression holds when this is false.
    pub is_inverted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    AsBoolean,
    ComparedWithText,
    Other,
}

impl Read {
    /// The read that an expression consists of.
    pub fn of(expression: &Expr) -> Option<Self> {
        let (head, steps) = match expression {
            Expr::Context(context) => (&context.parts[0].inner, &context.parts[1..]),
            other => (other, &[][..]),
        };
        if let Expr::Call(call) = head {
            let fields = Some(steps.iter().map_while(|step| name_of(step)).collect());
            // `fromJSON(x || '{}')` guards against an empty output.
            let argument = match &call.args.first()?.inner {
                Expr::BinExpr(binary) if binary.op == BinOp::Or => &binary.lhs.inner,
                other => other,
            };
            return Self::of(argument)
                .filter(|_| call.func == Function::FromJSON)
                .map(|read| Self { fields, ..read });
        }
        let [root, owner, outputs, output] = path_of(expression)?.try_into().ok()?;
        let read = Self {
            from_step: root == "steps",
            owner,
            output,
            fields: None,
            usage: Usage::Other,
            is_inverted: false,
        };
        (outputs == "outputs" && (read.from_step || root == "needs")).then_some(read)
    }

    /// The read that a value such as `${{ steps.a.outputs.b }}` consists of.
    pub fn of_value(node: &Node) -> Option<Self> {
        let text = node.text().filter(|text| text.contains("${{"))?;
        Self::of(&expression::parse(unwrapped(&text)).ok()?.inner)
    }

    pub fn in_condition(text: &str) -> Vec<Self> {
        let mut reads = Vec::new();
        if let Ok(tree) = expression::parse(unwrapped(text)) {
            collect(&tree, Usage::AsBoolean, false, &mut reads);
        }
        reads
    }

    /// Every read at or under `node`, with the value that holds it.
    pub fn under(node: &Node) -> Vec<(Self, &Node)> {
        let in_text = |text: &str| -> Vec<Self> {
            let expressions = text
                .split("${{")
                .skip(1)
                .filter_map(|rest| Some(rest.split_once("}}")?.0));
            expressions.flat_map(Self::in_condition).collect()
        };
        match &node.value {
            Shape::Scalar(_) => in_text(&node.text().unwrap_or_default())
                .into_iter()
                .map(|read| (read, node))
                .collect(),
            Shape::List(items) => items.iter().flat_map(Self::under).collect(),
            Shape::Map(_) => (node.entries().iter())
                .flat_map(|(key, value)| {
                    match value
                        .text()
                        .filter(|text| key.value == "if" && !text.contains("${{"))
                    {
                        Some(text) => Self::in_condition(&text)
                            .into_iter()
                            .map(|read| (read, value))
                            .collect(),
                        None => Self::under(value),
                    }
                })
                .collect(),
        }
    }
}

fn collect(expression: &Expr, usage: Usage, is_inverted: bool, reads: &mut Vec<Read>) {
    if let Some(read) = Read::of(expression) {
        return reads.push(Read {
            usage,
            is_inverted,
            ..read
        });
    }
    let children = expression::children(expression);
    let is_false = |child: &&SpannedExpr| {
        child
            .origin
            .raw
            .trim_matches('\'')
            .eq_ignore_ascii_case("false")
    };
    let inverts = match expression {
        Expr::UnExpr { .. } => true,
        Expr::BinExpr(binary) if matches!(binary.op, BinOp::Eq | BinOp::Neq) => {
            (binary.op == BinOp::Neq) != children.iter().any(is_false)
        }
        _ => false,
    };
    let usage = match expression {
        Expr::UnExpr { .. } => Usage::AsBoolean,
        Expr::BinExpr(binary) if matches!(binary.op, BinOp::And | BinOp::Or) => usage,
        Expr::BinExpr(_)
            if children
                .iter()
                .any(|child| matches!(child.inner, Expr::Literal(Literal::String(_)))) =>
        {
            Usage::ComparedWithText
        }
        // `== true` fails for text just as truthiness does.
        Expr::BinExpr(_) => Usage::AsBoolean,
        _ => Usage::Other,
    };
    children
        .into_iter()
        .for_each(|child| collect(child, usage, is_inverted != inverts, reads));
}
