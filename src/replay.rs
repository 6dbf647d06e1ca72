//! What a config would have run over past commits.

use anyhow::Result;
use bstr::BString;
use foldhash::HashMap;
use indexmap::IndexMap;
use serde::Serialize;

use crate::plan::{Plan, Planner, Situation};

/// Bounds the search for what forced everything in a sweeping commit.
const MOST_PATHS_BLAMED: usize = 1000;
const MOST_PATHS_LISTED: usize = 10;

#[derive(Default, Serialize)]
pub struct Replay {
    pub commits: usize,
    /// The commits on which everything ran.
    pub full_runs: usize,
    /// For each job and row, the commits on which it ran. A config without jobs has its filters here.
    pub runs: IndexMap<String, usize>,
    pub job_runs: usize,
    pub job_runs_without_routing: usize,
    pub saved_percent: f64,
    /// Paths that by themselves run everything, and the commits that changed each.
    pub forcing_paths: IndexMap<String, usize>,
    /// With `--against`: the commits on which the other config ran more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<Vec<Skipped>>,
}

#[derive(Serialize)]
pub struct Skipped {
    pub commit: String,
    pub subject: String,
    pub jobs: Vec<String>,
}

/// What a plan runs, by label. Several rows may share one.
type Selection = IndexMap<String, Tally>;

#[derive(Default)]
struct Tally {
    rows: usize,
    /// With each row's shards.
    job_runs: usize,
}

pub struct Replayer<'a, 'c> {
    planner: &'a Planner<'c>,
    against: Option<&'a Planner<'c>>,
    everything: Selection,
    forces_everything: HashMap<BString, bool>,
    replay: Replay,
}

impl<'a, 'c> Replayer<'a, 'c> {
    /// The situation's changes do not matter here.
    pub fn new(
        planner: &'a Planner<'c>,
        against: Option<&'a Planner<'c>>,
        situation: Situation,
    ) -> Result<Self> {
        let everything = selection(&planner.plan(Situation {
            changes: Err("this is the run to compare with"),
            ..situation
        })?);
        let mut replay = Replay {
            skipped: against.map(|_| Vec::new()),
            ..Replay::default()
        };
        for job in &planner.config.jobs {
            let rows = everything
                .keys()
                .filter(|label| label.split('/').next() == Some(&job.name));
            replay.runs.extend(
                [&job.name]
                    .into_iter()
                    .chain(rows)
                    .map(|label| (label.clone(), 0)),
            );
        }
        replay
            .runs
            .extend(everything.keys().map(|label| (label.clone(), 0)));
        Ok(Self {
            planner,
            against,
            everything,
            forces_everything: HashMap::default(),
            replay,
        })
    }

    pub fn add(&mut self, commit: &str, subject: &str, situation: Situation) -> Result<()> {
        let plan = self.planner.plan(situation)?;
        let selected = selection(&plan);
        let jobs = plan
            .config
            .jobs
            .iter()
            .zip(&plan.jobs)
            .filter(|(_, job)| job.runs())
            .map(|(job, _)| &job.name);
        let ran: indexmap::IndexSet<&String> = jobs.chain(selected.keys()).collect();
        ran.iter()
            .for_each(|&label| *self.replay.runs.entry(label.clone()).or_default() += 1);
        let extra = selected
            .iter()
            .filter(|(label, _)| !self.everything.contains_key(*label));
        self.replay.job_runs_without_routing += self
            .everything
            .iter()
            .chain(extra)
            .map(|(_, tally)| tally.job_runs)
            .sum::<usize>();
        self.replay.job_runs += selected.values().map(|tally| tally.job_runs).sum::<usize>();
        self.replay.commits += 1;
        if self.is_everything(&selected) {
            self.replay.full_runs += 1;
            self.blame(situation)?;
        }
        if let (Some(old), Some(skipped)) = (self.against, &mut self.replay.skipped) {
            // A job that now has no rows still runs what its rows did.
            let still_runs = |label: &String, before: &Tally| match selected.get(label) {
                Some(now) => now.rows >= before.rows,
                None => {
                    ran.contains(label)
                        || label
                            .split('/')
                            .next()
                            .is_some_and(|job| selected.contains_key(job))
                }
            };
            let before = selection(&old.plan(situation)?).into_iter();
            let jobs: Vec<String> = before
                .filter(|(label, tally)| !still_runs(label, tally))
                .map(|(label, _)| label)
                .collect();
            if !jobs.is_empty() {
                skipped.push(Skipped {
                    commit: commit.to_owned(),
                    subject: subject.to_owned(),
                    jobs,
                });
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Replay {
        let mut replay = self.replay;
        let saved = replay
            .job_runs_without_routing
            .saturating_sub(replay.job_runs);
        replay.saved_percent =
            (1000.0 * saved as f64 / replay.job_runs_without_routing.max(1) as f64).round() / 10.0;
        replay
            .forcing_paths
            .sort_by(|path, count, other_path, other| other.cmp(count).then(path.cmp(other_path)));
        replay.forcing_paths.truncate(MOST_PATHS_LISTED);
        replay
    }

    fn is_everything(&self, selected: &Selection) -> bool {
        self.everything
            .keys()
            .all(|label| selected.contains_key(label))
    }

    fn blame(&mut self, situation: Situation) -> Result<()> {
        for change in situation
            .changes
            .unwrap_or_default()
            .iter()
            .take(MOST_PATHS_BLAMED)
        {
            if !self.forces_everything.contains_key(&change.path) {
                let alone = self.planner.plan(Situation {
                    changes: Ok(std::slice::from_ref(change)),
                    ..situation
                })?;
                self.forces_everything
                    .insert(change.path.clone(), self.is_everything(&selection(&alone)));
            }
            if self.forces_everything[&change.path] {
                *self
                    .replay
                    .forcing_paths
                    .entry(change.path.to_string())
                    .or_default() += 1;
            }
        }
        Ok(())
    }
}

fn selection(plan: &Plan) -> Selection {
    let config = plan.config;
    if config.jobs.is_empty() {
        let filters = config.filters.iter().zip(&plan.values.filters);
        return filters
            .filter(|&(_, &value)| value)
            .map(|(filter, _)| {
                (
                    filter.name.clone(),
                    Tally {
                        rows: 1,
                        job_runs: 1,
                    },
                )
            })
            .collect();
    }
    let mut selection = Selection::new();
    for (job, planned) in config.jobs.iter().zip(&plan.jobs) {
        for row in planned.selected() {
            let tally = selection.entry(row.label(job)).or_default();
            tally.rows += 1;
            tally.job_runs += job.shards.unwrap_or(1);
        }
    }
    selection
}
