//! Whether one condition can hold without another.

use super::condition::Condition;
use super::names::{Names, Variable};
use super::tree::{Comparison, Expr, Kind};
use crate::index::PerOutput;

const MAX_STEPS: usize = 2000;

impl Condition {
    /// True if `other` provably holds whenever this does, judged by their `&&`, `||` and shared parts.
    pub fn implies(&self, other: &Self, names: &Names, outputs: &PerOutput<&Self>) -> bool {
        let mut prover = Prover {
            names,
            outputs,
            steps: 0,
        };
        prover.implies(&self.tree, &other.tree)
    }
}

struct Prover<'a> {
    names: &'a Names,
    outputs: &'a PerOutput<&'a Condition>,
    steps: usize,
}

impl<'a> Prover<'a> {
    fn implies(&mut self, given: &Expr, goal: &Expr) -> bool {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return false;
        }
        if are_alike(given, goal) || goal.is_constant(true) || given.is_constant(false) {
            return true;
        }
        if let Kind::Any(cases) = &given.kind {
            return cases.iter().all(|case| self.implies(case, goal));
        }
        if let Kind::All(goals) = &goal.kind {
            return goals.iter().all(|goal| self.implies(given, goal));
        }
        if let Kind::All(facts) = &given.kind
            && facts.iter().any(|fact| self.implies(fact, goal))
        {
            return true;
        }
        if let Kind::Any(goals) = &goal.kind
            && goals.iter().any(|goal| self.implies(given, goal))
        {
            return true;
        }
        self.definition(given)
            .is_some_and(|given| self.implies(given, goal))
            || self
                .definition(goal)
                .is_some_and(|goal| self.implies(given, goal))
    }

    fn definition(&self, expression: &Expr) -> Option<&'a Expr> {
        match self.names.variable(expression)? {
            Variable::Output(output) => Some(&self.outputs[output].tree),
            _ => None,
        }
    }
}

/// Equal, but perhaps with the sides of `==` or `!=` swapped.
fn are_alike(one: &Expr, other: &Expr) -> bool {
    match (&one.kind, &other.kind) {
        (
            Kind::Compare(left, comparison @ (Comparison::Equal | Comparison::NotEqual), right),
            Kind::Compare(other_left, other_comparison, other_right),
        ) if comparison == other_comparison && left == other_right && right == other_left => true,
        (Kind::Not(one), Kind::Not(other)) => are_alike(one, other),
        _ => one == other,
    }
}
