//! `skippable-need` is silent only when it has a proof. This holds those proofs against the planner.

use fastrand::Rng;

use super::*;

const CASES: usize = 30;
const JOBS: [&str; 4] = ["j0", "j1", "j2", "j3"];
/// `unclaimed` makes a full run.
const PATHS: [&str; 5] = ["p/a", "p/b", "p/ab", "p/c", "unclaimed"];
const CONDITIONS: [&str; 9] = [
    "true",
    "a",
    "b",
    "a && b",
    "a || b",
    "wide",
    "'!only.a'",
    "full || !b",
    "github.event_name == 'push'",
];

fn random_row(random: &mut Rng) -> String {
    let key = random.choice(["if", "only-if", "field"]).unwrap();
    format!("{{ {key}: {} }}", random.choice(CONDITIONS).unwrap())
}

fn random_job(random: &mut Rng, position: usize) -> String {
    let mut keys = Vec::new();
    for (key, one_in) in [("if", 2), ("only-if", 4)] {
        if random.u8(..one_in) == 0 {
            keys.push(format!("{key}: {}", random.choice(CONDITIONS).unwrap()));
        }
    }
    if random.u8(..4) == 0 {
        let rows: Vec<String> = (0..random.u8(1..3)).map(|_| random_row(random)).collect();
        keys.push(format!("matrix: [{}]", rows.join(", ")));
    }
    if position > 0 && random.bool() {
        keys.push(format!("needs: {}", JOBS[random.usize(..position)]));
    }
    format!("  {}: {{ {} }}\n", JOBS[position], keys.join(", "))
}

fn random_config(random: &mut Rng) -> String {
    let mut config =
        "filters: { a: 'p/a*', b: 'p/*b' }\noutputs: { wide: a || b }\nroutes:\n".to_owned();
    for path in ["p/a", "p/c"] {
        let jobs: Vec<&str> = JOBS.into_iter().filter(|_| random.u8(..3) == 0).collect();
        config += &format!("  - {{ paths: {path}, run: [{}] }}\n", jobs.join(", "));
    }
    config += "jobs:\n";
    config.extend((0..JOBS.len()).map(|position| random_job(random, position)));
    config
}

/// Each job needs all those before it.
fn workflow() -> String {
    let mut workflow = "jobs:\n  plan: { steps: [uses: org/ci-router@v1] }\n".to_owned();
    for (position, job) in JOBS.iter().enumerate() {
        workflow += &format!("  {job}: {{ needs: [{}] }}\n", JOBS[..position].join(", "));
    }
    workflow
}

#[test]
fn a_need_that_is_not_reported_is_never_skipped() {
    let repo = Repo::new();
    repo.write(WORKFLOW, workflow());
    let mut random = Rng::with_seed(1);
    let mut proofs = 0;
    for _ in 0..CASES {
        let config = random_config(&mut random);
        repo.write(CONFIG, &config);
        let (_, report) = findings(&repo.cli(&["check", "--json"]));
        let mut proved = Vec::new();
        for (position, job) in JOBS.into_iter().enumerate() {
            let is_reported = |needed| {
                report.contains(&format!("`{job}` must run when `{needed}`"))
                    || report.contains(&format!("can select the job `{job}`"))
            };
            proved.extend(
                JOBS[..position]
                    .iter()
                    .filter(|needed| !is_reported(**needed))
                    .map(|needed| (job, *needed)),
            );
        }
        proofs += proved.len();
        for path in PATHS {
            let runs = &repo.plan(path, &[]).json()["run"];
            for (job, needed) in &proved {
                assert!(
                    runs[job] == false || runs[needed] == true,
                    "{path} runs {job} without {needed}:\n{config}"
                );
            }
        }
    }
    assert!(proofs > CASES, "only {proofs} proofs");
}
