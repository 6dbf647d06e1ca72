//! Changes the workflow's file: the planner, each job's `if` and `needs`, and the gate.

use indexmap::IndexSet;
use serde_json::{Map, Value as Json, json};

use super::detectors::lacks_docker;
use super::rules::{Fault, operand};
use super::{Conversion, Duty, PlannedJob, is_among, is_checkout, is_incidental};
use crate::expression::{Function, Kind};
use crate::init::editor::{Editor, Position};
use crate::init::filters::{FilterNames, PlannerOutput, triggers};
use crate::init::logic::member;
use crate::init::mentions::{self, Mention};
use crate::init::names::unique;
use crate::init::steps::{self, ACTION, RUNNER};
use crate::text::problem::Problem;
use crate::workflow::{Access, Job, PLANNER_STEP, Step, Value};

type Result = std::result::Result<(), Problem>;

/// What the edit must know of the whole set-up.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub filter_names: &'a FilterNames,
    /// The config's path, unless it is the default one.
    pub config: Option<&'a str>,
    /// The name of the check, for a gate that is new.
    pub gate_name: &'a str,
}

struct Edit<'a, 'w> {
    conversion: &'a Conversion<'w>,
    settings: Settings<'a>,
    editor: Editor,
}

impl Conversion<'_> {
    /// The workflow's new text.
    pub fn edited(&self, settings: Settings) -> std::result::Result<String, Problem> {
        let editor = Editor::new(self.workflow.document.source.text.clone())?;
        let mut edit = Edit {
            conversion: self,
            settings,
            editor,
        };
        edit.remove_path_triggers()?;
        self.add_activities(&mut edit.editor)?;
        for planned in &self.jobs {
            edit.remove_filter_steps(planned.job, None)?;
            edit.obey_plan(planned)?;
        }
        match self.detectors.host {
            Some(host) => edit.make_planner(host)?,
            None => edit.add_planner()?,
        }
        for job in self
            .workflow
            .jobs()
            .filter(|&job| self.detectors.removes(job))
        {
            edit.editor.remove(&["jobs"], job.id())?;
        }
        match self.aggregator {
            Some(aggregator) => edit.make_gate(aggregator)?,
            None => edit.editor.set(
                &["jobs"],
                &self.gate,
                steps::gate_job(settings.gate_name, &self.gated_jobs()),
                Position::Last,
            )?,
        }
        Ok(edit.editor.text().to_owned())
    }

    /// The planner, and the jobs whose results the gate judges.
    pub(super) fn gated_jobs(&self) -> Vec<&str> {
        let gated = self
            .jobs
            .iter()
            .filter(|planned| matches!(planned.duty, Duty::Succeed | Duty::SucceedOrSkip));
        [self.planner.as_str()]
            .into_iter()
            .chain(gated.map(|planned| planned.job.id()))
            .collect()
    }

    /// The name under which the planner's job passes on the plan.
    fn plan_output(&self) -> String {
        let is_taken = |name: &str| {
            self.detectors.host.is_some_and(|host| {
                let is_spent = self
                    .detectors
                    .spent_outputs(host)
                    .iter()
                    .any(|spent| *spent == name);
                host.value.at(&["outputs", name]).is_some() && !is_spent
            })
        };
        unique("plan", is_taken)
    }

    /// The jobs whose success a job after the gate must now ask for by name. `success()` would be false whenever
    /// the plan skipped anything that the gate needs.
    fn awaited_by(&self, job: Job) -> IndexSet<&str> {
        let upstream = self.workflow.upstream(job);
        let is_unproven =
            |other: &&PlannedJob| other.duty != Duty::Succeed || job.needs_directly(other.job.id());
        let before = self
            .jobs
            .iter()
            .filter(|other| upstream.contains(&other.job.id().to_lowercase()));
        [self.gate.as_str()]
            .into_iter()
            .chain(before.filter(is_unproven).map(|other| other.job.id()))
            .collect()
    }
}

impl<'w> Edit<'_, 'w> {
    fn remove_path_triggers(&mut self) -> Result {
        let workflow = self.conversion.workflow;
        let mut events = workflow.triggers();
        events.retain(|(event, _)| event != "push" || !triggers::must_stay_on_push(workflow));
        // From the last, so that an alias goes before its anchor.
        for (event, _) in events.iter().rev() {
            for key in triggers::KEYS {
                self.editor.remove(&["on", event], key)?;
            }
        }
        Ok(())
    }

    fn obey_plan(&mut self, planned: &PlannedJob) -> Result {
        let (conversion, job) = (self.conversion, planned.job);
        let rule = conversion.rules().of(job);
        let mut needs = Vec::new();
        let mut parts: Vec<String> = rule.kept.iter().map(|part| operand(part)).collect();
        if job.survives_a_skip()
            && rule
                .faults
                .iter()
                .any(|fault| matches!(fault, Fault::Joined))
        {
            parts.push("always()".to_owned());
        }
        let must_ask_for_success = planned.duty == Duty::AfterGate && !job.survives_a_skip();
        if must_ask_for_success {
            needs.extend(conversion.awaited_by(job));
            let results = needs
                .iter()
                .map(|id| format!("needs.{id}.result == 'success'"));
            let others = rule
                .kept
                .iter()
                .filter(|part| !matches!(part.kind, Kind::Call(Function::Success, _)));
            let all = ["!cancelled()".to_owned()]
                .into_iter()
                .chain(results)
                .chain(others.map(|part| operand(part)));
            parts = all.collect::<IndexSet<_>>().into_iter().collect();
        }
        if planned.reads_plan() {
            needs.push(&conversion.planner);
            parts.push(format!(
                "{}.run.{}",
                steps::plan(&conversion.planner, &conversion.plan_output()),
                job.id()
            ));
        }
        self.set_needs(job, &needs)?;

        let path = ["jobs", job.id()];
        if !(planned.reads_plan() || rule.has_moved_parts || must_ask_for_success) {
            return Ok(());
        } else if parts.is_empty() {
            return self.editor.remove(&path, "if");
        }
        let mut condition = parts.join(" && ");
        let had_braces = job
            .value
            .get("if")
            .and_then(Value::text)
            .is_some_and(|text| text.contains("${{"));
        if had_braces || condition.starts_with('!') {
            condition = format!("${{{{ {condition} }}}}");
        }
        self.editor.set(
            &path,
            "if",
            condition.into(),
            Position::After(&["name", "needs"]),
        )
    }

    /// Adds these needs, and puts the planner in the place of any job that goes.
    fn set_needs(&mut self, job: Job, added: &[&str]) -> Result {
        let conversion = self.conversion;
        let goes = |id: &str| {
            conversion
                .workflow
                .job(id)
                .is_some_and(|other| conversion.detectors.removes(other))
        };
        let (gone, kept): (Vec<String>, Vec<String>) =
            job.needs().map(|(id, _)| id).partition(|id| goes(id));
        let stand_in = (!gone.is_empty()).then_some(conversion.planner.as_str());
        let mut added: IndexSet<&str> = added.iter().copied().chain(stand_in).collect();
        added.retain(|id| !job.needs_directly(id));
        if added.is_empty() && gone.is_empty() {
            return Ok(());
        }

        let list = ["jobs", job.id(), "needs"];
        if !self.editor.get(&list).is_some_and(Json::is_array) {
            let all: Vec<&str> = kept.iter().map(String::as_str).chain(added).collect();
            let needs = if let [only] = all[..] {
                json!(only)
            } else {
                json!(all)
            };
            return self
                .editor
                .set(&list[..2], "needs", needs, Position::After(&["name"]));
        }
        for id in added {
            self.editor.push(&list, id.into())?;
        }
        let written: Vec<String> = job.needs().map(|(id, _)| id).collect();
        for (index, _) in written.iter().enumerate().rev().filter(|(_, id)| goes(id)) {
            self.editor.remove(&list, &index.to_string())?;
        }
        Ok(())
    }

    /// Removes the job's replaced steps, but for the one that becomes the planner, and the outputs that were theirs.
    fn remove_filter_steps(&mut self, job: Job<'w>, planner: Option<Step>) -> Result {
        let detectors = &self.conversion.detectors;
        let stays = |step: Step| planner.is_some_and(|planner| planner.value.is(step.value));
        let is_needless = |step| {
            is_among(step, &detectors.steps) || is_checkout(step) && detectors.only_detects(job)
        };
        self.remove_steps(job, &|step| is_needless(step) && !stays(step))?;

        let outputs = ["jobs", job.id(), "outputs"];
        let spent = detectors.spent_outputs(job);
        for output in spent
            .iter()
            .filter(|&&output| planner.is_none() || output != self.conversion.plan_output())
        {
            self.editor.remove(&outputs, output)?;
        }
        if !spent.is_empty() && self.editor.get(&outputs).is_some_and(is_empty) {
            self.editor.remove(&outputs[..2], "outputs")?;
        }
        Ok(())
    }

    fn remove_steps(&mut self, job: Job<'w>, goes: &dyn Fn(Step<'w>) -> bool) -> Result {
        let steps: Vec<Step> = job.steps().collect();
        for (index, _) in steps
            .into_iter()
            .enumerate()
            .rev()
            .filter(|&(_, step)| goes(step))
        {
            self.editor
                .remove(&["jobs", job.id(), "steps"], &index.to_string())?;
        }
        Ok(())
    }

    fn planner_inputs(&self) -> Map<String, Json> {
        let carried = self
            .conversion
            .detectors
            .steps
            .iter()
            .flat_map(|found| found.inputs.clone());
        let config = self.settings.config.map(|path| ("config", path.to_owned()));
        carried
            .chain(config)
            .map(|(name, value)| (name.to_owned(), value.into()))
            .collect()
    }

    fn add_planner(&mut self) -> Result {
        let workflow = self.conversion.workflow;
        let limits_token = workflow.root().get("permissions").is_some();
        let job = steps::planner_job(self.planner_inputs(), limits_token);
        self.editor.set(
            &["jobs"],
            &self.conversion.planner,
            job,
            Position::After(&[]),
        )
    }

    fn make_planner(&mut self, host: Job<'w>) -> Result {
        let detectors = &self.conversion.detectors;
        let Some((index, step)) = host
            .steps()
            .enumerate()
            .find(|&(_, step)| is_among(step, &detectors.steps))
        else {
            return Ok(());
        };
        let (job, index) = (["jobs", host.id()], index.to_string());
        let step_id = step
            .id()
            .unwrap_or_else(|| unique(PLANNER_STEP, |id| host.step(id).is_some()));
        let path = ["jobs", host.id(), "steps", &index];
        if step.router_entry().is_none() {
            self.editor
                .set(&path, "uses", ACTION.into(), Position::Last)?;
            self.editor.remove_comment(&path, "uses")?;
        }
        self.editor.set(
            &path,
            "id",
            step_id.as_str().into(),
            Position::After(&["name"]),
        )?;
        for key in ["if", "continue-on-error"] {
            self.editor.remove(&path, key)?;
        }
        match self.planner_inputs() {
            inputs if inputs.is_empty() => self.editor.remove(&path, "with")?,
            inputs => self
                .editor
                .set(&path, "with", inputs.into(), Position::Last)?,
        }

        let names = self.settings.filter_names;
        let new_read = |mention: &Mention, written: &str| {
            let found = detectors
                .steps_of(host)
                .find(|found| mention.is_of_step(&found.id()))?;
            let output = match found.planner_output(mention.output.as_ref()?)? {
                PlannerOutput::Filter(filter, suffix) => names.of(filter) + suffix,
                PlannerOutput::Changes => "changes".to_owned(),
            };
            let is_same = found.step.is(&step_id) && mention.reads_output(&output);
            Some(if is_same {
                written.to_owned()
            } else {
                member(&format!("steps.{step_id}.outputs"), &output)
            })
        };
        self.editor
            .rewrite(&job, &|text| mentions::rewrite(text, &new_read))?;

        let (name, plan) = (self.conversion.plan_output(), steps::plan_of_step(&step_id));
        let outputs = ["jobs", host.id(), "outputs"];
        match self.editor.get(&outputs).is_some_and(Json::is_object) {
            true => self.editor.set(&outputs, &name, plan, Position::Last)?,
            false => self.editor.set(
                &job,
                "outputs",
                json!({ name: plan }),
                Position::After(&["name", "runs-on"]),
            )?,
        }
        self.remove_filter_steps(host, Some(step))?;
        self.editor.remove(&job, "if")?;
        self.let_read_contents(host)?;
        self.let_run_containers(host)
    }

    fn let_read_contents(&mut self, job: Job) -> Result {
        if job.access("contents") != Some(Access::None) {
            return Ok(());
        }
        let own = ["jobs", job.id(), "permissions"];
        if self.editor.get(&own).is_some_and(Json::is_object) {
            return self
                .editor
                .set(&own, "contents", "read".into(), Position::Last);
        }
        let inherited = job
            .permissions()
            .map(|permissions| permissions.node.to_json());
        let mut permissions = inherited
            .and_then(|value| value.as_object().cloned())
            .unwrap_or_default();
        permissions.insert("contents".to_owned(), "read".into());
        self.editor.set(
            &own[..2],
            "permissions",
            permissions.into(),
            Position::After(&["name", "runs-on"]),
        )
    }

    fn let_run_containers(&mut self, job: Job) -> Result {
        if !lacks_docker(job) {
            return Ok(());
        }
        self.editor.set(
            &["jobs", job.id()],
            "runs-on",
            RUNNER.into(),
            Position::Last,
        )
    }

    fn make_gate(&mut self, job: Job<'w>) -> Result {
        let path = ["jobs", job.id()];
        self.set_needs(job, &self.conversion.gated_jobs())?;
        let is_always = matches!(job.condition_parts(), [only] if matches!(only.kind, Kind::Call(Function::Always, _)));
        if !is_always
            || self
                .conversion
                .rules()
                .of(job)
                .faults
                .iter()
                .any(|fault| matches!(fault, Fault::Joined))
        {
            self.editor
                .set(&path, "if", "always()".into(), Position::Last)?;
        }
        self.editor.remove(&path, "continue-on-error")?;
        self.editor
            .push(&["jobs", job.id(), "steps"], steps::gate_step())?;
        self.remove_steps(job, &|step| is_checkout(step) || !is_incidental(step))?;
        if Mention::in_value(
            self.editor
                .get(&["jobs", job.id(), "env"])
                .unwrap_or(&Json::Null),
        )
        .iter()
        .any(|mention| !mention.is_step)
        {
            self.editor.remove(&path, "env")?;
        }
        self.let_run_containers(job)
    }
}

fn is_empty(mapping: &Json) -> bool {
    mapping.as_object().is_none_or(Map::is_empty)
}
