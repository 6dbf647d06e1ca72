//! A workflow file, as far as `check` and `init` need to understand one.

mod reads;

use std::sync::Arc;

use github_actions_expressions::{Expr, SpannedExpr, op::BinOp};

pub use self::reads::{Read, Usage};
use crate::config::DEFAULT_PATH;
use crate::expression::{self, path_of, unwrapped};
use crate::text::problem::{Place, Problem, Source};
use crate::text::yaml::{self, Located, Node};

/// The id that the docs give the planner's step.
pub const PLANNER_STEP: &str = "route";

pub struct Workflow {
    pub source: Arc<Source>,
    pub root: Node,
}

#[derive(Clone, Copy)]
pub struct Job<'w> {
    pub key: &'w Located<String>,
    pub node: &'w Node,
}

#[derive(Clone, Copy)]
pub struct Step<'w> {
    pub job: Job<'w>,
    pub node: &'w Node,
}

/// The parts of an `if` that `&&` joins.
#[derive(Default)]
pub struct ConditionParts {
    /// Those about other jobs' status.
    pub status: Vec<String>,
    pub others: Vec<String>,
}

impl Workflow {
    pub fn read(source: &Arc<Source>) -> Result<Self, Problem> {
        Ok(Self {
            source: Arc::clone(source),
            root: yaml::parse(source)?,
        })
    }

    pub fn place<T>(&self, located: &Located<T>) -> Place {
        self.source.place(located.bytes.clone())
    }

    pub fn jobs(&self) -> impl Iterator<Item = Job<'_>> {
        self.root
            .get("jobs")
            .into_iter()
            .flat_map(Node::entries)
            .map(|(key, node)| Job { key, node })
    }

    pub fn job(&self, id: &str) -> Option<Job<'_>> {
        self.jobs().find(|job| job.is(id))
    }

    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        self.jobs().flat_map(Job::steps)
    }

    pub fn gate(&self) -> Option<Step<'_>> {
        let is_ours = |step: &Step| step.is_named_ci_router() || step.input("needs").is_some();
        self.steps().find(|step| {
            step.input("command")
                .is_some_and(|command| command == "gate")
                && is_ours(step)
        })
    }

    /// The step that plans from the config at this path.
    pub fn planner(&self, config_file: &str) -> Option<Step<'_>> {
        // A fork or a local copy goes by another name, which the gate gives away.
        let gate_action = self.gate().and_then(|gate| gate.action());
        self.steps().find(|step| {
            (step.is_named_ci_router() || gate_action.is_some() && step.action() == gate_action)
                && step
                    .input("command")
                    .is_none_or(|command| command == "plan")
                && step.input("filters").is_none()
                && step
                    .input("config")
                    .as_deref()
                    .unwrap_or(DEFAULT_PATH)
                    .trim_start_matches("./")
                    == config_file
        })
    }

    /// The `permissions` that apply to the job, if they do not let it read the repository.
    pub fn permissions_without_contents<'a>(
        &'a self,
        job: Job<'a>,
    ) -> Option<&'a (Located<String>, Node)> {
        let may_read = |node: &Node| {
            node.get("contents")
                .unwrap_or(node)
                .text()
                .is_some_and(|level| level != "none")
        };
        job.node
            .entry("permissions")
            .or(self.root.entry("permissions"))
            .filter(|(_, permissions)| !may_read(permissions))
    }

    /// The ids of all the jobs that `job` waits for, directly or not, in lower case.
    pub fn upstream(&self, job: Job) -> indexmap::IndexSet<String> {
        let mut found: indexmap::IndexSet<String> =
            job.needs().map(|(id, _)| id.to_lowercase()).collect();
        let mut next = 0;
        while let Some(id) = found.get_index(next) {
            found.extend(
                self.job(id)
                    .into_iter()
                    .flat_map(Job::needs)
                    .map(|(id, _)| id.to_lowercase()),
            );
            next += 1;
        }
        found
    }
}

impl<'w> Job<'w> {
    pub fn id(self) -> &'w str {
        &self.key.value
    }

    pub fn is(self, id: &str) -> bool {
        self.id().eq_ignore_ascii_case(id)
    }

    fn steps(self) -> impl Iterator<Item = Step<'w>> {
        self.node
            .get("steps")
            .into_iter()
            .flat_map(Node::items)
            .map(move |node| Step { job: self, node })
    }

    pub fn step(self, id: &str) -> Option<Step<'w>> {
        self.steps().find(|step| step.is(id))
    }

    pub fn needs(self) -> impl Iterator<Item = (String, &'w Node)> {
        self.node
            .get("needs")
            .into_iter()
            .flat_map(Node::items)
            .filter_map(|node| Some((node.text()?, node)))
    }

    pub fn needs_directly(self, id: &str) -> bool {
        self.needs().any(|(need, _)| need.eq_ignore_ascii_case(id))
    }

    pub fn condition(self) -> Option<String> {
        condition_of(self.node)
    }

    pub fn condition_parts(self) -> ConditionParts {
        fn split<'a>(expression: &'a SpannedExpr<'a>) -> Vec<&'a SpannedExpr<'a>> {
            match &expression.inner {
                Expr::BinExpr(binary) if binary.op == BinOp::And => {
                    [split(&binary.lhs), split(&binary.rhs)].concat()
                }
                _ => vec![expression],
            }
        }
        fn is_about_status(expression: &SpannedExpr) -> bool {
            matches!(&expression.inner, Expr::Call(call) if expression::is_status_function(&call.func))
                || path_of(expression).is_some_and(
                    |path| matches!(&path[..], [needs, _, result] if needs == "needs" && result == "result"),
                )
                || expression::children(expression).into_iter().any(is_about_status)
        }
        let text = self.condition().unwrap_or_default();
        let Ok(tree) = expression::parse(&text) else {
            return Default::default();
        };
        let spelled = |part: &SpannedExpr| match &part.inner {
            Expr::BinExpr(binary) if binary.op == BinOp::Or && part.origin.raw == text => {
                format!("({text})")
            }
            _ => part.origin.raw.to_owned(),
        };
        let (status, others): (Vec<_>, Vec<_>) = split(&tree)
            .into_iter()
            .partition(|part| is_about_status(part));
        ConditionParts {
            status: status.into_iter().map(spelled).collect(),
            others: others.into_iter().map(spelled).collect(),
        }
    }

    /// Whether its `if` lets it run after a job that it needs was skipped.
    pub fn survives_a_skip(self) -> bool {
        let status = self.condition_parts().status.concat().to_lowercase();
        ["always(", "cancelled(", "failure("]
            .iter()
            .any(|call| status.contains(call))
    }
}

impl Step<'_> {
    pub fn id(&self) -> Option<String> {
        self.node.get("id")?.text()
    }

    /// Its id, or the one to give it as the planner.
    pub fn planner_id(&self) -> String {
        self.id().unwrap_or_else(|| PLANNER_STEP.to_owned())
    }

    pub fn is(&self, id: &str) -> bool {
        self.id().is_some_and(|own| own.eq_ignore_ascii_case(id))
    }

    /// Its `uses`, without the version and in lower case.
    pub fn action(&self) -> Option<String> {
        Some(
            self.node
                .get("uses")?
                .text()?
                .split('@')
                .next()?
                .to_lowercase(),
        )
    }

    pub fn input(&self, name: &str) -> Option<String> {
        self.node
            .get("with")?
            .get(name)?
            .text()
            .filter(|text| !text.trim().is_empty())
    }

    pub fn is_named_ci_router(&self) -> bool {
        self.action().is_some_and(|action| {
            action
                .rsplit('/')
                .next()
                .is_some_and(|name| name.starts_with("ci-router"))
        })
    }
}

/// The `if` of a job or a step.
pub fn condition_of(node: &Node) -> Option<String> {
    Some(unwrapped(&node.get("if")?.text()?).to_owned())
}
