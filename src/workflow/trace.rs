//! Follows an expression's reads through jobs, called workflows and composite actions to their sources.

use super::term::{DeadEnd, Name, OutputRead, Term};
use super::{Run, RunJob, RunStep, Value};
use crate::expression::{Expr, Function, Key, Kind, Value as Evaluation};
use crate::text::problem::Place;

/// Values can refer to each other in a circle, or double at each turn. Past these limits a term is unknown.
const MAX_HOPS: usize = 48;
const MAX_PARTS: usize = 5000;

/// Where an expression stands, which decides what its names mean.
#[derive(Clone, Copy)]
struct Scope<'a, 'w> {
    run: &'a Run<'w>,
    job: Option<&'a RunJob<'w>>,
    /// The step that uses the composite action in which the expression stands.
    user: Option<&'a RunStep<'w>>,
    step: Option<&'a RunStep<'w>>,
}

impl<'w> Run<'w> {
    /// Traces a value at the top of the workflow.
    pub fn trace(&self, value: Value<'w>) -> Term<'w> {
        Tracer::default().value(self.scope(), value)
    }

    fn scope(&self) -> Scope<'_, 'w> {
        Scope {
            run: self,
            job: None,
            user: None,
            step: None,
        }
    }
}

impl<'w> RunJob<'w> {
    pub fn trace(&self, value: Value<'w>) -> Term<'w> {
        Tracer::default().value(self.scope(), value)
    }

    /// Traces a part of one of `value`'s expressions.
    pub fn trace_part(&self, value: Value<'w>, part: &Expr) -> Term<'w> {
        Tracer::default().expression(self.scope(), &value.place(), part)
    }

    /// Traces every value of the job but its steps.
    pub fn trace_all(&self) -> Vec<Term<'w>> {
        let settings = self.value.entries().filter(|entry| entry.name() != "steps");
        let values = settings.flat_map(Value::templated_values);
        values.map(|value| self.trace(value)).collect()
    }

    /// What each of its outputs comes to, as a job that needs it sees them.
    pub fn trace_outputs(&self) -> Vec<Term<'w>> {
        let declared = self.declared_outputs().into_iter();
        let trace =
            |output: Value| Tracer::default().job_output(self, output.name(), &output.place());
        declared.flat_map(Value::entries).map(trace).collect()
    }

    /// Its `outputs`, or those of the workflow that it calls.
    pub fn declared_outputs(&self) -> Option<Value<'w>> {
        match self.called() {
            Some(called) => called
                .workflow
                .root()
                .at(&["on", "workflow_call", "outputs"]),
            None => self.value.get("outputs"),
        }
    }

    fn scope(&self) -> Scope<'_, 'w> {
        Scope {
            job: Some(self),
            ..self.run.scope()
        }
    }
}

impl<'w> RunStep<'w> {
    pub fn trace(&self, value: Value<'w>) -> Term<'w> {
        Tracer::default().value(self.scope(), value)
    }

    pub fn trace_all(&self) -> Vec<Term<'w>> {
        let values = self.value.templated_values().into_iter();
        values.map(|value| self.trace(value)).collect()
    }

    /// None if no `env` sets it.
    pub fn trace_variable(&self, name: &str) -> Option<Term<'w>> {
        Tracer::default().variable(self.scope(), name)
    }

    fn scope(&self) -> Scope<'_, 'w> {
        Scope {
            user: self.user.as_deref(),
            step: Some(self),
            ..self.job.scope()
        }
    }
}

#[derive(Default)]
struct Tracer {
    hops: usize,
    parts: usize,
}

impl Tracer {
    fn value<'w>(&mut self, scope: Scope<'_, 'w>, value: Value<'w>) -> Term<'w> {
        let Some(template) = value.template() else {
            return value
                .node
                .to_json()
                .try_into()
                .map_or(Term::UNKNOWN, Term::Constant);
        };
        if self.hops >= MAX_HOPS {
            return Term::UNKNOWN;
        }
        self.hops += 1;
        let place = value.place();
        let term = match template.sole_expression() {
            Some(expression) => self.expression(scope, &place, expression),
            None => Term::Opaque(self.each(scope, &place, template.expressions())),
        };
        self.hops -= 1;
        term
    }

    fn each<'e, 'w>(
        &mut self,
        scope: Scope<'_, 'w>,
        place: &Place,
        expressions: impl IntoIterator<Item = &'e Expr>,
    ) -> Vec<Term<'w>> {
        let expressions = expressions.into_iter();
        expressions
            .map(|part| self.expression(scope, place, part))
            .collect()
    }

    fn expression<'w>(
        &mut self,
        scope: Scope<'_, 'w>,
        place: &Place,
        expression: &Expr,
    ) -> Term<'w> {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            return Term::UNKNOWN;
        }
        let mut trace = |part: &Expr| self.expression(scope, place, part);
        match &expression.kind {
            Kind::Literal(value) => Term::Constant(value.clone()),
            Kind::Name(name)
                if name == "needs"
                    && let Some(job) = scope.job =>
            {
                Term::Needs(Box::new(job.clone()))
            }
            Kind::Name(_) => self.access(scope, place, expression, &[]),
            Kind::Access(root, keys) => self.access(scope, place, root, keys),
            Kind::Not(inner) => Term::Not(Box::new(trace(inner))),
            Kind::All(parts) => Term::All(self.each(scope, place, parts)),
            Kind::Any(parts) => Term::Any(self.each(scope, place, parts)),
            Kind::Compare(left, comparison, right) => {
                Term::Compare(Box::new(trace(left)), *comparison, Box::new(trace(right)))
            }
            Kind::Call(function, arguments) => match (function, &arguments[..]) {
                (Function::FromJSON, [text]) => trace(text).parsed(),
                (Function::ToJSON, [value]) => trace(value).serialized(),
                _ if expression.is_status_function() => Term::Status(*function),
                _ => Term::Opaque(self.each(scope, place, arguments)),
            },
        }
    }

    /// `root.a.b`. Keys are followed for as long as they are known.
    fn access<'w>(
        &mut self,
        scope: Scope<'_, 'w>,
        place: &Place,
        root: &Expr,
        keys: &[Key],
    ) -> Term<'w> {
        let mut names = Vec::new();
        let mut open_keys = Vec::new();
        for key in keys {
            let key = match key {
                Key::Name(name) => Term::Constant(Evaluation::String(name.clone())),
                Key::Computed(key) => self.expression(scope, place, key),
                Key::Every => Term::UNKNOWN,
            };
            match key.constant_text() {
                Some(name) if open_keys.is_empty() => names.push(name.to_lowercase()),
                _ => open_keys.push(key),
            }
        }
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let (mut term, fields) = match &root.kind {
            Kind::Name(context) => match self.context(scope, place, context, &names) {
                Some((term, taken)) => (term, &names[taken..]),
                None => (Term::Context(vec![context.clone()]), &names[..]),
            },
            _ => (self.expression(scope, place, root), &names[..]),
        };
        for &field in fields {
            term = term.member(Name {
                text: field.to_owned(),
                place: place.clone(),
            });
        }
        if open_keys.is_empty() {
            return term;
        }
        open_keys.insert(0, term);
        Term::Opaque(open_keys)
    }

    /// What the start of `context.names` stands for and how many names that takes, if the files tell.
    fn context<'w>(
        &mut self,
        scope: Scope<'_, 'w>,
        place: &Place,
        context: &str,
        names: &[&str],
    ) -> Option<(Term<'w>, usize)> {
        match (context, names) {
            ("needs" | "jobs", [id, "outputs", output, ..]) => {
                let job = scope.run.job(id)?;
                if let Some(reader) = scope.job.filter(|reader| !reader.needs_directly(id)) {
                    let reader = reader.id().to_owned();
                    return Some((dead_end(DeadEnd::JobNotNeeded { reader, job }, place), 3));
                }
                Some((self.job_output(&job, output, place), 3))
            }
            ("steps", [id, "outputs", rest @ ..]) => {
                self.step_output(scope, place, id, rest.first().copied())
            }
            ("inputs", [name, ..]) => Some((self.input(scope, name)?, 1)),
            ("env", [name, ..]) => Some((self.variable(scope, name)?, 1)),
            _ => None,
        }
    }

    fn job_output<'w>(&mut self, job: &RunJob<'w>, output: &str, place: &Place) -> Term<'w> {
        let called = job.called();
        if called.is_none() && job.value.get("uses").is_some() {
            let inputs = job.value.entries_of("with");
            return Term::Opaque(inputs.map(|input| self.value(job.scope(), input)).collect());
        }
        let declared = job.declared_outputs();
        let source = declared.and_then(|outputs| match &called {
            Some(called) => Some((called.scope(), outputs.at(&[output, "value"])?)),
            None => Some((job.scope(), outputs.get(output)?)),
        });
        match source {
            Some((scope, value)) => self.value(scope, value).into_text(),
            None => dead_end(
                DeadEnd::JobLacksOutput {
                    job: job.clone(),
                    output: output.to_owned(),
                },
                place,
            ),
        }
    }

    fn step_output<'w>(
        &mut self,
        scope: Scope<'_, 'w>,
        place: &Place,
        id: &str,
        output: Option<&str>,
    ) -> Option<(Term<'w>, usize)> {
        let job = scope.job?;
        let step = match scope.user {
            Some(user) => user.inner_steps().into_iter().find(|step| step.is(id)),
            None => job.steps().find(|step| step.is(id)),
        };
        let Some(step) = step else {
            let (job, user, id) = (job.clone(), scope.user.cloned(), id.to_owned());
            return Some((dead_end(DeadEnd::NoSuchStep { job, user, id }, place), 2));
        };
        let Some(output) = output.filter(|_| step.is_wrapper()) else {
            let all = OutputRead {
                step,
                path: Vec::new(),
                is_text: false,
            };
            return Some((Term::Output(Box::new(all)), 2));
        };
        let term = match step.action()?.root().at(&["outputs", output, "value"]) {
            Some(value) => self
                .value(
                    Scope {
                        user: Some(&step),
                        step: None,
                        ..scope
                    },
                    value,
                )
                .into_text(),
            None => dead_end(
                DeadEnd::ActionLacksOutput {
                    step,
                    output: output.to_owned(),
                },
                place,
            ),
        };
        Some((term, 3))
    }

    /// An input of the composite action or of the called workflow. None in a workflow that an event starts.
    fn input<'w>(&mut self, scope: Scope<'_, 'w>, name: &str) -> Option<Term<'w>> {
        let (given, outer_scope, declared) = match scope.user {
            Some(user) => (
                user.value,
                user.scope(),
                user.action()?.root().at(&["inputs", name]),
            ),
            None => {
                let caller = scope.run.caller.as_deref()?;
                let declared =
                    scope
                        .run
                        .workflow
                        .root()
                        .at(&["on", "workflow_call", "inputs", name]);
                (caller.value, caller.scope(), declared)
            }
        };
        let setting = |key| declared.and_then(|declared| declared.get(key));
        let term = match given.at(&["with", name]).or(setting("default")) {
            Some(value) => self.value(outer_scope, value),
            None => Term::EMPTY,
        };
        let kind = setting("type").and_then(Value::text);
        let keeps_its_type = matches!(kind.as_deref(), Some("boolean" | "number"));
        Some(if keeps_its_type {
            term
        } else {
            term.into_text()
        })
    }

    /// The nearest `env` entry of this name. Its own value sees only those further out.
    fn variable<'w>(&mut self, scope: Scope<'_, 'w>, name: &str) -> Option<Term<'w>> {
        let steps = scope
            .step
            .or(scope.user)
            .into_iter()
            .flat_map(RunStep::with_users);
        let in_steps = steps.map(|step| {
            (
                step.value,
                Scope {
                    step: None,
                    ..step.scope()
                },
            )
        });
        let in_job = scope.job.map(|job| (job.value, job.scope()));
        let in_workflow = (scope.run.workflow.root(), scope.run.scope());
        let mut holders = in_steps.chain(in_job).chain([in_workflow]);
        let (value, scope) =
            holders.find_map(|(holder, scope)| Some((holder.at(&["env", name])?, scope)))?;
        Some(self.value(scope, value).into_text())
    }
}

fn dead_end<'w>(cause: DeadEnd<'w>, place: &Place) -> Term<'w> {
    Term::DeadEnd(Box::new(cause), place.clone())
}
