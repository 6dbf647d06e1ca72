//! The value of a condition. Coercion and the built-in functions come from `github-actions-expressions`.

use github_actions_expressions::{
    Evaluation, Expr, SpannedExpr,
    call::{Call, Function},
    op::BinOp,
};
use serde_json::Value as Json;

use super::{Condition, Names, Variable, name_of, parse};
use crate::text::problem::Problem;

/// Stops nested `format`, `join` and `toJSON` calls from multiplying their input without end.
const MAX_RESULT_BYTES: usize = 16 << 20;

pub struct Scope<'a> {
    pub names: &'a Names,
    pub value_of: &'a dyn Fn(Variable) -> bool,
    pub github: &'a Json,
}

impl Condition {
    pub fn holds(&self, scope: &Scope) -> Result<bool, Problem> {
        let value = parse(&self.text).and_then(|tree| scope.evaluate(&tree));
        value
            .map(|value| value.as_boolean())
            .map_err(|problem| problem.at(&self.place))
    }
}

impl Scope<'_> {
    fn evaluate(&self, expression: &SpannedExpr) -> Result<Evaluation, Problem> {
        if let Some(variable) = self.names.variable(expression) {
            return Ok(Evaluation::Boolean((self.value_of)(variable)));
        }
        match &expression.inner {
            Expr::UnExpr { expr, .. } => {
                Ok(Evaluation::Boolean(!self.evaluate(expr)?.as_boolean()))
            }
            Expr::BinExpr(binary) => {
                self.binary(self.evaluate(&binary.lhs)?, &binary.op, &binary.rhs)
            }
            Expr::Context(context) => self.access(&context.parts),
            Expr::Call(call) => self.call(call, expression),
            other => Ok(other.consteval().unwrap_or(Evaluation::Null)),
        }
    }

    fn binary(
        &self,
        left: Evaluation,
        op: &BinOp,
        right: &SpannedExpr,
    ) -> Result<Evaluation, Problem> {
        if matches!(
            (op, left.as_boolean()),
            (BinOp::And, false) | (BinOp::Or, true)
        ) {
            return Ok(left);
        }
        let right = self.evaluate(right)?;
        let (a, b) = (left.sema(), right.sema());
        Ok(Evaluation::Boolean(match op {
            BinOp::And | BinOp::Or => return Ok(right),
            BinOp::Eq => a == b,
            BinOp::Neq => a != b,
            BinOp::Gt => a > b,
            BinOp::Ge => a >= b,
            BinOp::Lt => a < b,
            BinOp::Le => a <= b,
        }))
    }

    fn access(&self, parts: &[SpannedExpr]) -> Result<Evaluation, Problem> {
        let computed;
        let mut values = match parts[0].inner {
            Expr::Identifier(_) => vec![self.github],
            _ => {
                computed = to_json(self.evaluate(&parts[0])?);
                vec![&computed]
            }
        };
        // After a `*`, each later step applies to every item, and the result is a list.
        let mut is_list = false;
        for part in &parts[1..] {
            let key = match &part.inner {
                Expr::Identifier(_) => name_of(part).map(Evaluation::String),
                Expr::Index(index) if index.inner != Expr::Star => Some(self.evaluate(index)?),
                _ => None,
            };
            is_list |= key.is_none();
            values = values
                .into_iter()
                .flat_map(|value| members(value, key.as_ref()))
                .collect();
        }
        let mut values = values
            .into_iter()
            .map(|value| value.clone().try_into().unwrap_or(Evaluation::Null));
        Ok(if is_list {
            Evaluation::Array(values.collect())
        } else {
            values.next().unwrap_or(Evaluation::Null)
        })
    }

    /// The library evaluates calls on constants only, so the arguments are made constants first.
    fn call(&self, call: &Call, whole: &SpannedExpr) -> Result<Evaluation, Problem> {
        let failed = |cause: &str| Problem::new(format!("`{}` failed: {cause}", whole.origin.raw));
        let spanned = |inner| SpannedExpr {
            origin: whole.origin,
            inner,
        };
        let (mut args, mut sizes) = (Vec::new(), Vec::new());
        for argument in &call.args {
            let value = self.evaluate(argument)?;
            let json = to_json(value).to_string();
            sizes.push(json.len());
            args.push(spanned(Expr::Call(Call {
                func: Function::FromJSON,
                args: vec![spanned(json.into())],
            })));
        }
        let largest_other = sizes[1..].iter().max().copied().unwrap_or(0);
        let multiplies = matches!(call.func, Function::Format | Function::Join);
        if sizes[0].saturating_mul(if multiplies { largest_other.max(1) } else { 1 })
            > MAX_RESULT_BYTES
        {
            return Err(failed("its arguments are too large"));
        }
        let func = call.func;
        Expr::Call(Call { func, args })
            .consteval()
            .ok_or_else(|| match func {
                Function::FromJSON => {
                    failed("its argument is not JSON").help("give a default: fromJSON(x || 'null')")
                }
                _ => failed("its arguments do not fit"),
            })
    }
}

/// The member of `value` that `key` names, or with no key, all of them.
fn members<'v>(value: &'v Json, key: Option<&Evaluation>) -> Vec<&'v Json> {
    match (value, key) {
        (Json::Array(items), None) => items.iter().collect(),
        (Json::Object(fields), None) => fields.values().collect(),
        (Json::Array(items), Some(key)) if key.as_number() >= 0.0 => {
            Vec::from_iter(items.get(key.as_number() as usize))
        }
        (Json::Object(fields), Some(key)) => {
            let key = key.sema().to_string();
            Vec::from_iter(
                fields
                    .iter()
                    .find(|(name, _)| name.eq_ignore_ascii_case(&key))
                    .map(|(_, value)| value),
            )
        }
        _ => Vec::new(),
    }
}

fn to_json(value: Evaluation) -> Json {
    value.try_into().unwrap_or(Json::Null)
}
