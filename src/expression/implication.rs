//! Whether one condition can hold without another.

use std::cell::Cell;

use github_actions_expressions::{Expr, op::BinOp};

use super::{Condition, Names, Variable, parse};

const MAX_STEPS: usize = 2000;

impl Condition {
    /// True if `other` provably holds whenever this does, judged by their `&&`, `||` and shared parts.
    pub fn implies(&self, other: &Self, names: &Names, outputs: &[&Self]) -> bool {
        let prover = Prover {
            names,
            outputs,
            steps: Cell::new(0),
        };
        matches!((parse(&self.text), parse(&other.text)), (Ok(a), Ok(b)) if prover.implies(&a, &b))
    }
}

struct Prover<'a> {
    names: &'a Names,
    outputs: &'a [&'a Condition],
    steps: Cell<usize>,
}

impl Prover<'_> {
    fn implies(&self, a: &Expr, b: &Expr) -> bool {
        self.steps.update(|steps| steps + 1);
        if self.steps.get() > MAX_STEPS {
            return false;
        }
        if a.commutative_matches(b) || *b == Expr::from(true) || *a == Expr::from(false) {
            return true;
        }
        if let Some([x, y]) = operands(a, BinOp::Or) {
            return self.implies(x, b) && self.implies(y, b);
        }
        if let Some([x, y]) = operands(b, BinOp::And) {
            return self.implies(a, x) && self.implies(a, y);
        }
        let definition = |expression: &Expr| match self.names.variable(expression)? {
            Variable::Output(index) => parse(&self.outputs[index].text).ok(),
            _ => None,
        };
        operands(a, BinOp::And).is_some_and(|parts| parts.iter().any(|part| self.implies(part, b)))
            || operands(b, BinOp::Or)
                .is_some_and(|parts| parts.iter().any(|part| self.implies(a, part)))
            || definition(a).is_some_and(|a| self.implies(&a, b))
            || definition(b).is_some_and(|b| self.implies(a, &b))
    }
}

fn operands<'a, 'src>(expression: &'a Expr<'src>, op: BinOp) -> Option<[&'a Expr<'src>; 2]> {
    match expression {
        Expr::BinExpr(binary) if binary.op == op => Some([&binary.lhs, &binary.rhs]),
        _ => None,
    }
}
