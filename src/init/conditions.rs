//! Rewrites a job's `if` over dorny/paths-filter's outputs as a condition over filters.

use github_actions_expressions::{Expr, SpannedExpr, call::Function, literal::Literal, op::BinOp};

use super::is_identifier;
use crate::expression::{self, Condition, Names, unwrapped};
use crate::text::problem::Source;
use crate::text::yaml::Node;
use crate::workflow::{Job, Read, Workflow, condition_of};

/// A condition under construction, which simplifies as it is built.
#[derive(Clone, PartialEq)]
pub enum Logic {
    Constant(bool),
    Atom(String),
    All(Vec<Logic>),
    Any(Vec<Logic>),
}

impl Logic {
    pub fn join(is_all: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            let members = match part {
                Self::Constant(value) if value == is_all => continue,
                Self::Constant(_) => return part,
                Self::All(members) if is_all => members,
                Self::Any(members) if !is_all => members,
                other => vec![other],
            };
            for member in members {
                if !flat.contains(&member) {
                    flat.push(member);
                }
            }
        }
        match flat.len() {
            0 => Self::Constant(is_all),
            1 => flat.remove(0),
            _ if is_all => Self::All(flat),
            _ => Self::Any(flat),
        }
    }

    pub fn text(&self) -> String {
        let inner = |part: &Self| {
            if matches!(part, Self::All(_) | Self::Any(_)) {
                format!("({})", part.text())
            } else {
                part.text()
            }
        };
        match self {
            Self::Constant(value) => value.to_string(),
            Self::Atom(text) => text.clone(),
            Self::All(parts) => parts.iter().map(inner).collect::<Vec<_>>().join(" && "),
            Self::Any(parts) => parts.iter().map(inner).collect::<Vec<_>>().join(" || "),
        }
    }
}

pub struct Translator<'a> {
    pub workflow: &'a Workflow,
    /// The config's name for a filter, from its job, its step and its own name.
    pub filter_name: &'a dyn Fn(&str, &str, &str) -> Option<String>,
    /// The parts that could not be translated. Each is taken to allow the job.
    pub unknown: Vec<String>,
    pub reads_a_filter: bool,
}

impl Translator<'_> {
    /// The condition for the `if` of a job or a step being `wanted`.
    pub fn condition(&mut self, node: Option<&Node>, wanted: bool) -> Logic {
        let Some(text) = node.and_then(condition_of) else {
            return Logic::Constant(wanted);
        };
        match expression::parse(&text) {
            Ok(tree) => self.logic(&tree, wanted, None),
            Err(_) => self.give_up(&text),
        }
    }

    /// The condition for `expression` being `wanted`. `host` is the job whose `outputs` it stands in.
    fn logic(&mut self, expression: &SpannedExpr, wanted: bool, host: Option<Job>) -> Logic {
        let raw = expression.origin.raw;
        let translated = match &expression.inner {
            Expr::UnExpr { expr, .. } => Some(self.logic(expr, !wanted, host)),
            Expr::BinExpr(binary) if matches!(binary.op, BinOp::And | BinOp::Or) => {
                let parts = [&binary.lhs, &binary.rhs].map(|part| self.logic(part, wanted, host));
                Some(Logic::join((binary.op == BinOp::And) == wanted, parts))
            }
            Expr::BinExpr(binary) if matches!(binary.op, BinOp::Eq | BinOp::Neq) => {
                [(&binary.lhs, &binary.rhs), (&binary.rhs, &binary.lhs)]
                    .into_iter()
                    .find_map(|(read, literal)| {
                        let value: bool = text_of(literal)?.parse().ok()?;
                        self.output(
                            &Read::of(read)?,
                            (value == (binary.op == BinOp::Eq)) == wanted,
                            host,
                        )
                    })
            }
            // The workflow keeps these.
            Expr::Call(call) if expression::is_status_function(&call.func) => {
                Some(Logic::Constant(true))
            }
            Expr::Call(call) if call.func == Function::Contains => {
                let list = Read::of(&call.args[0]).zip(text_of(&call.args[1]));
                list.and_then(|(list, name)| self.member_of_changes(&list, name, wanted, host))
            }
            other => Read::of(other)
                .filter(|read| read.fields.is_some())
                .and_then(|read| self.output(&read, wanted, host)),
        };
        let about_the_event = || {
            Condition::compile(raw, Source::input("if", raw).place(0..0), &Names::default())
                .ok()?;
            Some(Logic::Atom(if wanted {
                raw.to_owned()
            } else {
                format!("!({raw})")
            }))
        };
        translated
            .or_else(about_the_event)
            .unwrap_or_else(|| self.give_up(raw))
    }

    /// The condition for an output being the text of `wanted`.
    fn output(&mut self, read: &Read, wanted: bool, host: Option<Job>) -> Option<Logic> {
        if let Some(host) = host {
            let name = (self.filter_name)(host.id(), &read.owner, &read.output)
                .filter(|_| read.from_step)?;
            self.reads_a_filter = true;
            let name = if is_identifier(&name) {
                name
            } else {
                format!("filters['{}']", name.replace('\'', "''"))
            };
            // A full run makes every filter true, and must not skip this job for that.
            let atoms = if wanted {
                vec![name]
            } else {
                vec!["full".to_owned(), format!("!{name}")]
            };
            return Some(Logic::join(false, atoms.into_iter().map(Logic::Atom)));
        }
        let host = self.workflow.job(&read.owner)?;
        let text = host.node.get("outputs")?.get(&read.output)?.text()?;
        let tree = expression::parse(unwrapped(&text)).ok()?;
        Some(self.value(&tree, wanted, host))
    }

    /// As `logic`, for an expression whose value is the text 'true' or 'false'.
    fn value(&mut self, expression: &SpannedExpr, wanted: bool, host: Job) -> Logic {
        if let Some(logic) =
            Read::of(expression).and_then(|read| self.output(&read, wanted, Some(host)))
        {
            return logic;
        }
        match &expression.inner {
            // `steps.a.outputs.b || 'true'` has a default for when the step's own `if` skips it.
            Expr::BinExpr(binary)
                if let (BinOp::Or, Some(read)) = (&binary.op, Read::of(&binary.lhs)) =>
            {
                let step = host.step(&read.owner);
                let [runs, is_skipped] =
                    [true, false].map(|runs| self.condition(step.map(|step| step.node), runs));
                let own = self.value(&binary.lhs, wanted, host);
                let default = self.value(&binary.rhs, wanted, host);
                let own = if default == Logic::Constant(true) {
                    own
                } else {
                    Logic::join(true, [runs, own])
                };
                Logic::join(false, [own, Logic::join(true, [is_skipped, default])])
            }
            Expr::BinExpr(binary) if binary.op == BinOp::Or => Logic::join(
                !wanted,
                [&binary.lhs, &binary.rhs].map(|part| self.value(part, wanted, host)),
            ),
            _ if let Some(text) = text_of(expression) => {
                Logic::Constant((text == "true") == wanted)
            }
            _ => self.logic(expression, wanted, Some(host)),
        }
    }

    fn member_of_changes(
        &mut self,
        list: &Read,
        name: &str,
        wanted: bool,
        host: Option<Job>,
    ) -> Option<Logic> {
        let (host, list) = match host {
            Some(host) => (host, list.clone()),
            None => {
                let host = self.workflow.job(&list.owner)?;
                (
                    host,
                    Read::of_value(host.node.get("outputs")?.get(&list.output)?)?,
                )
            }
        };
        (list.output == "changes").then(|| {
            self.output(
                &Read {
                    output: name.to_owned(),
                    ..list
                },
                wanted,
                Some(host),
            )
        })?
    }

    fn give_up(&mut self, raw: &str) -> Logic {
        self.unknown
            .push(raw.split_whitespace().collect::<Vec<_>>().join(" "));
        Logic::Constant(true)
    }
}

fn text_of<'a>(expression: &'a Expr) -> Option<&'a str> {
    if let Expr::Literal(Literal::String(text)) = expression {
        Some(text)
    } else {
        None
    }
}
