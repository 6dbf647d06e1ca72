//! Rewrites a job's `if` over dorny/paths-filter's outputs as a condition over filters.

use super::is_identifier;
use crate::expression::{Comparison, Condition, Expr, Function, Kind, Names};
use crate::text::problem::Source;
use crate::workflow::{Job, Value, Workflow};

/// `needs.<owner>.outputs.<output>` or `steps.<owner>.outputs.<output>`. Names are in lower case.
#[derive(Clone)]
pub struct Read {
    from_step: bool,
    pub owner: String,
    pub output: String,
    is_parsed: bool,
}

impl Read {
    /// The read that an expression consists of.
    pub fn of(expression: &Expr) -> Option<Self> {
        if let Kind::Call(Function::FromJSON, arguments) = &expression.kind {
            let read = Self::of(&arguments.first()?.disjuncts()[0])?;
            return Some(Self {
                is_parsed: true,
                ..read
            });
        }
        let [root @ ("needs" | "steps"), owner, "outputs", output] = expression.path()?[..] else {
            return None;
        };
        Some(Self {
            from_step: root == "steps",
            owner: owner.to_owned(),
            output: output.to_owned(),
            is_parsed: false,
        })
    }
}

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
    pub fn condition(&mut self, holder: Option<Value>, wanted: bool) -> Logic {
        let Some(condition) = holder.and_then(|holder| holder.get("if")) else {
            return Logic::Constant(wanted);
        };
        match (condition.expression(), condition.text()) {
            (Some(tree), _) => self.logic(tree, wanted, None),
            (None, Some(text)) => self.give_up(&text),
            (None, None) => Logic::Constant(wanted),
        }
    }

    /// The condition for `expression` being `wanted`. `host` is the job whose `outputs` it stands in.
    fn logic(&mut self, expression: &Expr, wanted: bool, host: Option<Job>) -> Logic {
        let raw = expression.text();
        let translated = match &expression.kind {
            Kind::Not(inner) => Some(self.logic(inner, !wanted, host)),
            Kind::All(parts) | Kind::Any(parts) => {
                let is_all = matches!(expression.kind, Kind::All(_));
                let parts: Vec<_> = parts
                    .iter()
                    .map(|part| self.logic(part, wanted, host))
                    .collect();
                Some(Logic::join(is_all == wanted, parts))
            }
            Kind::Compare(left, comparison @ (Comparison::Equal | Comparison::NotEqual), right) => {
                [(left, right), (right, left)]
                    .into_iter()
                    .find_map(|(read, literal)| {
                        let value: bool = literal.as_string()?.parse().ok()?;
                        self.output(
                            &Read::of(read)?,
                            (value == (*comparison == Comparison::Equal)) == wanted,
                            host,
                        )
                    })
            }
            // The workflow keeps these.
            _ if expression.is_status_function() => Some(Logic::Constant(true)),
            Kind::Call(Function::Contains, arguments) => {
                let list = Read::of(&arguments[0]).zip(arguments[1].as_string());
                list.and_then(|(list, name)| self.member_of_changes(&list, name, wanted, host))
            }
            _ => Read::of(expression)
                .filter(|read| read.is_parsed)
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
        let tree = host.value.at(&["outputs", &read.output])?.expression()?;
        Some(self.value(tree, wanted, host))
    }

    /// As `logic`, for an expression whose value is the text 'true' or 'false'.
    fn value(&mut self, expression: &Expr, wanted: bool, host: Job) -> Logic {
        if let Some(logic) =
            Read::of(expression).and_then(|read| self.output(&read, wanted, Some(host)))
        {
            return logic;
        }
        match expression.disjuncts() {
            // `steps.a.outputs.b || 'true'` has a default for when the step's own `if` skips it.
            [own, default] if let Some(read) = Read::of(own) => {
                let step = host.step(&read.owner);
                let [runs, is_skipped] =
                    [true, false].map(|runs| self.condition(step.map(|step| step.value), runs));
                let own = self.value(own, wanted, host);
                let default = self.value(default, wanted, host);
                let own = if default == Logic::Constant(true) {
                    own
                } else {
                    Logic::join(true, [runs, own])
                };
                Logic::join(false, [own, Logic::join(true, [is_skipped, default])])
            }
            parts @ [_, _, ..] => {
                let parts: Vec<_> = parts
                    .iter()
                    .map(|part| self.value(part, wanted, host))
                    .collect();
                Logic::join(!wanted, parts)
            }
            _ if let Some(text) = expression.as_string() => {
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
                    Read::of(host.value.at(&["outputs", &list.output])?.expression()?)?,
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
