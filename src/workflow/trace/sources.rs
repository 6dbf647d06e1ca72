//! Where the values in `needs`, `jobs`, `steps`, `inputs` and `env` come from.

use super::Scope;
use super::tracer::Tracer;
use crate::text::problem::Place;
use crate::workflow::{DeadEnd, OutputRead, RunJob, RunStep, Term, Value};

impl Tracer {
    /// What the start of `context.names` stands for, and the names that are left. None if only the run can tell.
    pub fn source<'n, 'w>(
        &mut self,
        scope: Scope<'_, 'w>,
        place: &Place,
        context: &str,
        names: &'n [&'n str],
    ) -> Option<(Term<'w>, &'n [&'n str])> {
        match (context, names) {
            ("needs" | "jobs", [id, "outputs", output, rest @ ..]) => {
                let job = scope.run.job(id)?;
                if let Some(reader) = scope.job.filter(|reader| !reader.needs_directly(id)) {
                    let reader = reader.id().to_owned();
                    return Some((DeadEnd::JobNotNeeded { reader, job }.at(place), rest));
                }
                Some((self.job_output(&job, output, place), rest))
            }
            ("steps", [id, "outputs", rest @ ..]) => match (find_step(scope, id), rest) {
                (Some(step), [output, rest @ ..]) if step.is_wrapper() => {
                    Some((self.action_output(step, output, place), rest))
                }
                (Some(step), _) => Some((Term::Output(Box::new(OutputRead::all_of(step))), rest)),
                (None, _) => {
                    let (job, user, id) = (scope.job?.clone(), scope.user.cloned(), id.to_string());
                    Some((DeadEnd::NoSuchStep { job, user, id }.at(place), rest))
                }
            },
            ("inputs", [name, rest @ ..]) => Some((self.input(scope, name)?, rest)),
            ("env", [name, rest @ ..]) if scope.has_env => {
                Some((self.variable(scope, name)?, rest))
            }
            _ => None,
        }
    }

    pub fn job_output<'w>(&mut self, job: &RunJob<'w>, output: &str, place: &Place) -> Term<'w> {
        let declared = job
            .declared_outputs()
            .and_then(|outputs| outputs.get(output));
        let term = match job.called() {
            Some(called) => {
                let value = declared.and_then(|declared| declared.get("value"));
                value.map(|value| self.value(called.scope(), value))
            }
            // Another repository's workflow can make anything of its inputs.
            None if job.value.get("uses").is_some() => {
                let inputs = job.value.entries_of("with");
                let inputs = inputs.map(|input| self.value(job.scope(), input));
                Some(Term::Opaque(inputs.collect()))
            }
            None => declared.map(|value| self.value(job.scope(), value)),
        };
        term.map(Term::into_text).unwrap_or_else(|| {
            let (job, output) = (job.clone(), output.to_owned());
            DeadEnd::JobLacksOutput { job, output }.at(place)
        })
    }

    fn action_output<'w>(&mut self, step: RunStep<'w>, output: &str, place: &Place) -> Term<'w> {
        let action = step.action().map(|action| action.root());
        match action.and_then(|action| action.at(&["outputs", output, "value"])) {
            Some(value) => self.value(Scope::inside(&step), value).into_text(),
            None => {
                let output = output.to_owned();
                DeadEnd::ActionLacksOutput { step, output }.at(place)
            }
        }
    }

    /// An input of the composite action or of the called workflow. None in a workflow that an event starts.
    fn input<'w>(&mut self, scope: Scope<'_, 'w>, name: &str) -> Option<Term<'w>> {
        let (giver, outer_scope, inputs) = match (scope.user, scope.run.caller.as_deref()) {
            (Some(user), _) => (
                user.value,
                user.scope(),
                user.action()?.root().get("inputs"),
            ),
            (None, Some(caller)) => {
                let inputs = scope.run.workflow.call_interface("inputs");
                (caller.value, caller.scope(), inputs)
            }
            (None, None) => return None,
        };
        let declared = |key| inputs.and_then(|inputs| inputs.at(&[name, key]));
        let term = match giver.at(&["with", name]).or(declared("default")) {
            Some(value) => self.value(outer_scope, value),
            None => Term::EMPTY,
        };
        match declared("type").and_then(Value::text).as_deref() {
            Some("boolean" | "number") => Some(term),
            _ => Some(term.into_text()),
        }
    }

    /// The nearest `env` entry of this name. Its own value sees only those further out.
    pub fn variable<'w>(&mut self, scope: Scope<'_, 'w>, name: &str) -> Option<Term<'w>> {
        let mut holders = Vec::new();
        let innermost_step = scope.step.or(scope.user);
        for step in innermost_step.into_iter().flat_map(RunStep::with_users) {
            let outside = step.user.as_deref().map_or(step.job.scope(), Scope::inside);
            holders.push((step.value, outside));
        }
        holders.extend(scope.job.map(|job| (job.value, job.scope().without_env())));
        holders.push((scope.run.workflow.root(), scope.run.scope().without_env()));

        for (holder, scope) in holders {
            if let Some(value) = holder.at(&["env", name]) {
                return Some(self.value(scope, value).into_text());
            }
        }
        None
    }
}

/// A step of the same composite action, or else of the same job.
fn find_step<'w>(scope: Scope<'_, 'w>, id: &str) -> Option<RunStep<'w>> {
    match scope.user {
        Some(user) => user.inner_steps().into_iter().find(|step| step.is(id)),
        None => scope.job?.steps().find(|step| step.is(id)),
    }
}
