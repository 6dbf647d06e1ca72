//! Which filter steps the planner replaces, and in which job.
//!
//! A step goes only if everything that reads it can read the plan instead. To keep one step keeps the `if`s that
//! read it, and those may read another, so this is settled by trying until no step has to be put back.

use super::rules::{Rules, is_mentioned};
use super::{Context, aggregator, is_among, is_incidental, script};
use crate::expression::{Comparison, Expr, Kind};
use crate::init::filters::{Filter, FilterNames, FilterStep, PlannerOutput};
use crate::init::logic::Logic;
use crate::init::mentions::Mention;
use crate::workflow::{Job, Step, Value, Workflow};

pub struct Detectors<'w> {
    /// The steps that the planner replaces.
    pub steps: Vec<FilterStep<'w>>,
    /// The steps that stay, each with the reason.
    pub left: Vec<(Step<'w>, String)>,
    /// The job that becomes the planner. With none, a new one is added.
    pub host: Option<Job<'w>>,
    pub rules: Rules<'w>,
    /// What the workflow will still read of other jobs, each with the job that reads it, if any.
    reads: Vec<(Option<Job<'w>>, Mention)>,
}

impl<'w> Detectors<'w> {
    pub fn find(
        workflow: &'w Workflow,
        gate: Option<Job<'w>>,
        starts: &Logic,
        context: Context,
    ) -> Self {
        let (mut steps, mut left) = (Vec::new(), Vec::new());
        for step in workflow.steps() {
            match FilterStep::read(step, context.read_file) {
                Some(Ok(found)) => steps.push(found),
                Some(Err(problem)) => left.push((step, problem.message)),
                None => {}
            }
        }
        loop {
            let rules = Rules::new(workflow, &steps);
            let reads = remaining_reads(workflow, &rules, gate);
            let mut attempt = Self {
                steps,
                left,
                host: None,
                rules,
                reads,
            };
            let after_gate = gate
                .map(|gate| workflow.downstream(gate))
                .unwrap_or_default();
            let candidates = attempt
                .jobs()
                .filter(|job| !after_gate.contains(&job.id().to_lowercase()));
            attempt.host = candidates
                .filter(|&job| attempt.can_host(job, starts))
                .min_by_key(|&job| !attempt.only_detects(job));

            let obstacle =
                |(index, found)| Some((index, attempt.obstacle(found, starts, context)?));
            let Some((index, reason)) = attempt.steps.iter().enumerate().find_map(obstacle) else {
                return attempt;
            };
            (steps, left) = (attempt.steps, attempt.left);
            left.push((steps.remove(index).step, reason.to_owned()));
        }
    }

    /// The job of each step.
    fn jobs(&self) -> impl Iterator<Item = Job<'w>> {
        self.steps.iter().map(|found| found.step.job)
    }

    pub fn steps_of(&self, job: Job) -> impl Iterator<Item = &FilterStep<'w>> {
        self.steps
            .iter()
            .filter(move |found| found.step.job.is(job.id()))
    }

    pub fn is_host(&self, job: Job) -> bool {
        self.host.is_some_and(|host| host.is(job.id()))
    }

    /// Whether the planner does all that the job did.
    pub fn only_detects(&self, job: Job) -> bool {
        self.steps_of(job).next().is_some()
            && job
                .steps()
                .all(|step| is_incidental(step) || is_among(step, &self.steps))
    }

    pub fn removes(&self, job: Job) -> bool {
        self.only_detects(job) && !self.is_host(job)
    }

    /// The job's outputs that come from a replaced step, and that nothing will read any more.
    pub fn spent_outputs(&self, job: Job<'w>) -> Vec<&'w str> {
        let comes_from_a_step = |output: &Value| {
            self.steps_of(job)
                .any(|found| is_mentioned(found, &output.text().unwrap_or_default()))
        };
        let outputs = job.value.entries_of("outputs").filter(comes_from_a_step);
        outputs
            .map(Value::name)
            .filter(|name| !self.is_read(job, name))
            .collect()
    }

    fn is_read(&self, job: Job, output: &str) -> bool {
        let can_see = |reader: &Option<Job>, mention: &Mention| {
            mention.owner.is_some() || reader.is_none_or(|reader| reader.needs_directly(job.id()))
        };
        self.reads.iter().any(|(reader, mention)| {
            can_see(reader, mention) && mention.is_of_job(job.id()) && mention.reads_output(output)
        })
    }

    /// The steps that stay in the job, less those that only print.
    fn working_steps(&self, job: Job<'w>) -> impl Iterator<Item = Value<'w>> {
        job.steps()
            .filter(|&step| !is_among(step, &self.steps) && !script::only_prints(step))
            .map(|step| step.value)
    }

    /// The outputs of the step that its own job will still read. None stands for a read of anything else.
    fn outputs_still_read(&self, found: &FilterStep<'w>) -> Vec<Option<String>> {
        let job = found.step.job;
        let spent = self.spent_outputs(job);
        let outputs = job
            .value
            .entries_of("outputs")
            .filter(|output| !spent.contains(&output.name()));
        // A step that prints all of a step's outputs may as well print the planner's.
        let becomes_the_planner = self.is_host(job)
            && self
                .steps_of(job)
                .next()
                .is_some_and(|first| first.step.value.is(found.step.value));
        let prints_all = |step: Step| {
            script::only_prints(step)
                && Mention::in_value(&step.value.node.to_json())
                    .iter()
                    .all(|mention| mention.output.is_none())
        };
        let reads_it = |&step: &Step| {
            !is_among(step, &self.steps) && !(becomes_the_planner && prints_all(step))
        };
        let steps = job.steps().filter(reads_it).map(|step| step.value);
        let mentions = outputs
            .chain(steps)
            .chain(job.value.get("environment"))
            .flat_map(|value| Mention::in_value(&value.node.to_json()));
        let own = mentions.filter(|mention| mention.is_of_step(&found.id()));
        own.map(|mention| mention.output.filter(|_| mention.owner.is_some()))
            .collect()
    }

    /// The filters whose outputs the planner's job will read itself.
    pub fn filters_still_read(&self) -> Vec<&Filter> {
        let mut filters = Vec::new();
        for found in &self.steps {
            for output in self.outputs_still_read(found).into_iter().flatten() {
                if let Some(PlannerOutput::Filter(filter, _)) = found.planner_output(&output) {
                    filters.push(filter);
                }
            }
        }
        filters
    }

    /// The planner must run on every event and change, in one job that can run a container.
    fn can_host(&self, job: Job<'w>, starts: &Logic) -> bool {
        let has = |key: &&str| job.value.get(key).is_some();
        if ["strategy", "container", "environment", "continue-on-error"]
            .iter()
            .any(has)
        {
            return false;
        }
        if self.only_detects(job) && job.needs().next().is_none() {
            return self.rules.of(job).is_exact;
        }
        let upstream = job.workflow.upstream(job);
        let mut chain = upstream
            .iter()
            .filter_map(|id| job.workflow.job(id))
            .chain([job]);
        *starts == Logic::TRUE
            && !lacks_docker(job)
            && chain.all(|job| job.value.get("if").is_none())
    }

    /// Why the step must stay, if it must.
    fn obstacle(
        &self,
        found: &FilterStep<'w>,
        starts: &Logic,
        context: Context,
    ) -> Option<&'static str> {
        let job = found.step.job;
        let decides_jobs = job
            .value
            .entries_of("outputs")
            .any(|output| is_mentioned(found, &output.text().unwrap_or_default()));
        if !decides_jobs && !self.only_detects(job) {
            return Some("it decides steps, and no jobs");
        }
        let compared = |found: &FilterStep| ["base", "ref"].map(|input| found.step.input(input));
        // Both are ignored on pull requests, and these values compare a push with the one before it.
        let is_usual = |input: &String| {
            input.replace(' ', "") == "${{github.ref}}"
                || input.contains("github.event.pull_request.") && !input.contains("||")
        };
        let compares_as_triggers = compared(found).iter().flatten().all(is_usual);
        if compared(found) != compared(&self.steps[0])
            || *starts != Logic::TRUE && !compares_as_triggers
        {
            return Some("it compares other commits than the workflow's other filters do");
        }
        if self.removes(job) && job.needs().next().is_some() {
            return Some(
                "its job waits for another that may be skipped, and the planner must always run",
            );
        }
        let runs_otherwise =
            self.removes(job) || self.is_host(job) && !self.rules.of(job).always_runs();
        if self.is_observed(job, runs_otherwise) {
            return Some("other jobs depend on its job in a way that the planner would change");
        }

        if self.is_read_in_the_negative(found) {
            return Some(
                "a condition that stays in the workflow asks whether a filter is false, and in a full run none is",
            );
        }
        let still_read = self.outputs_still_read(found);
        let always_answers = self.is_host(job) && found.step.value.get("if").is_none();
        let is_replaceable = |output: &Option<String>| match output
            .as_ref()
            .and_then(|output| found.planner_output(output))
        {
            Some(PlannerOutput::Filter(_, "_files")) => self.steps.iter().all(|other| {
                other
                    .step
                    .input("list-files")
                    .is_none_or(|format| Some(format) == found.step.input("list-files"))
            }),
            Some(PlannerOutput::Filter(..)) => true,
            Some(PlannerOutput::Changes) => {
                context.is_alone && *starts == Logic::TRUE && self.is_whole_config(found)
            }
            None => false,
        };
        let can_go =
            still_read.is_empty() || always_answers && still_read.iter().all(is_replaceable);
        (!can_go).then_some("the workflow reads more of it than a plan can stand in for")
    }

    /// Whether anything that stays in the workflow does less when one of the step's filters is true.
    fn is_read_in_the_negative(&self, found: &FilterStep<'w>) -> bool {
        let (owner, spent) = (found.step.job, self.spent_outputs(found.step.job));
        let passes_it_on = |output: Value| is_mentioned(found, &output.text().unwrap_or_default());
        for job in owner.workflow.jobs() {
            let is_answer = |read: &Expr| match read.path().as_deref() {
                Some(["steps", id, "outputs", _]) => job.is(owner.id()) && found.step.is(id),
                Some(["needs", id, "outputs", name]) => {
                    owner.is(id) && owner.value.at(&["outputs", name]).is_some_and(passes_it_on)
                }
                _ => false,
            };
            let steps = self.working_steps(job);
            let outputs = job
                .value
                .entries_of("outputs")
                .filter(|output| !job.is(owner.id()) || !spent.contains(&output.name()));
            let values = steps.chain(outputs).chain(
                ["with", "strategy", "env"]
                    .into_iter()
                    .filter_map(|key| job.value.get(key)),
            );
            let in_values = values
                .flat_map(Value::expressions)
                .map(|(_, expression)| expression);
            if in_values
                .chain(self.rules.of(job).kept.iter().copied())
                .any(|expression| has_negated(expression, false, &is_answer))
            {
                return true;
            }
        }
        false
    }

    /// Whether another job would see a difference once this one is the planner or is gone.
    fn is_observed(&self, job: Job, runs_otherwise: bool) -> bool {
        let sees_a_difference =
            |(reader, mention): &(Option<Job>, Mention)| match (reader, &mention.owner) {
                // It reads nothing today, and would read something once it needs the planner.
                (Some(reader), Some(_)) if !reader.needs_directly(job.id()) => self.is_host(job),
                (Some(reader), None) => {
                    runs_otherwise
                        && reader.needs_directly(job.id())
                        && (mention.field.as_deref() != Some("result")
                            || tells_skips_apart(*reader))
                }
                _ => runs_otherwise,
            };
        self.reads
            .iter()
            .filter(|(_, mention)| mention.is_of_job(job.id()))
            .any(sees_a_difference)
    }

    /// Whether the config will have this step's filters under their own names, and no others.
    fn is_whole_config(&self, found: &FilterStep) -> bool {
        let jobs: Vec<&str> = found.step.job.workflow.jobs().map(Job::id).collect();
        let names = FilterNames::new(&found.filters, &jobs);
        self.steps.len() == 1
            && found
                .filters
                .iter()
                .all(|filter| names.of(filter) == filter.name)
    }
}

/// Whether the expression is less often true when one of these reads is.
fn has_negated(expression: &Expr, is_negated: bool, is_read: &dyn Fn(&Expr) -> bool) -> bool {
    let means_no = |side: &Expr| {
        ["false", "0", "", "[]"].contains(&side.text().trim_matches('\'').to_lowercase().as_str())
    };
    let flips = match &expression.kind {
        _ if is_read(expression) => return is_negated,
        Kind::Not(_) | Kind::Compare(_, Comparison::Less | Comparison::LessOrEqual, _) => true,
        Kind::Compare(left, Comparison::Equal, right) => means_no(left) || means_no(right),
        Kind::Compare(left, Comparison::NotEqual, right) => !means_no(left) && !means_no(right),
        _ => false,
    };
    expression
        .children()
        .into_iter()
        .any(|child| has_negated(child, is_negated != flips, is_read))
}

fn tells_skips_apart(job: Job) -> bool {
    let text = job.value.node.to_json().to_string().to_lowercase();
    text.contains("skipped") || text.contains("success'")
}

/// What the workflow reads of its jobs, once the plan has taken its parts of the `if`s and the gate is ours.
fn remaining_reads<'w>(
    workflow: &'w Workflow,
    rules: &Rules<'w>,
    gate: Option<Job>,
) -> Vec<(Option<Job<'w>>, Mention)> {
    let mut reads = Vec::new();
    for job in workflow
        .jobs()
        .filter(|job| gate.is_none_or(|gate| !gate.is(job.id())))
    {
        let settings = job
            .value
            .entries()
            .filter(|setting| !setting.is_condition());
        let in_settings = settings.flat_map(|setting| Mention::in_value(&setting.node.to_json()));
        let is_judge = aggregator::only_judges(job);
        let in_settings = in_settings.map(|mention| match mention.field {
            None if is_judge => Mention {
                field: Some("result".to_owned()),
                ..mention
            },
            _ => mention,
        });
        let in_condition = rules
            .of(job)
            .kept
            .iter()
            .flat_map(|part| Mention::in_text(part.text()));
        reads.extend(
            in_settings
                .chain(in_condition)
                .map(|mention| (Some(job), mention)),
        );
    }
    // A reusable workflow passes on its jobs' outputs there.
    if let Some(on) = workflow.root().get("on") {
        reads.extend(
            Mention::in_value(&on.node.to_json())
                .into_iter()
                .map(|mention| (None, mention)),
        );
    }
    reads
}

pub fn lacks_docker(job: Job) -> bool {
    let runner = job
        .value
        .get("runs-on")
        .map(|runner| runner.node.to_json().to_string().to_lowercase());
    runner.is_some_and(|runner| {
        ["macos", "windows", "slim"]
            .iter()
            .any(|word| runner.contains(word))
    })
}
