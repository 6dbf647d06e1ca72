//! Laws that hold for any config, history and workspace. The cases are random, and seeded.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::*;

const FILTER_NAMES: [&str; 3] = ["api", "web", "docs"];
const PATHS: [&str; 9] = [
    "api/a",
    "api/b.md",
    "web/a",
    "docs/a",
    "libs/x/a",
    "libs/y/a",
    "libs/base",
    "tools/a",
    "stray",
];
const PATTERNS: [&str; 6] = [
    "api/**", "web/**", "**/*.md", "tools/**", "libs/**", "docs/**",
];
const JOBS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Negation {
    Allowed,
    Never,
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn some_paths(random: &mut Rng) -> Vec<&'static str> {
    (0..random.usize(1..4))
        .map(|_| pick(random, &PATHS))
        .collect()
}

fn condition(random: &mut Rng, names: &[&str], negation: Negation, depth: usize) -> String {
    let inner = |random: &mut Rng| condition(random, names, negation, depth - 1);
    match random.usize(..if depth == 0 { 4 } else { 7 }) {
        0 => format!(
            "github.event_name == '{}'",
            pick(random, &["push", "pull_request"])
        ),
        4 => format!("({} && {})", inner(random), inner(random)),
        5 => format!("({} || {})", inner(random), inner(random)),
        3 | 6 if negation == Negation::Allowed => format!("!{}", pick(random, names)),
        _ => pick(random, names).to_owned(),
    }
}

/// Gives a job or a row an `if` and an `only-if`, each now and then.
fn add_conditions(random: &mut Rng, entry: &mut Value, negation: Negation) {
    for (key, odds) in [("if", 2), ("only-if", 5)] {
        if random.usize(..odds) == 0 {
            entry[key] = condition(random, &["api", "web", "docs", "composed"], negation, 2).into();
        }
    }
}

fn random_config(random: &mut Rng, negation: Negation) -> Value {
    let mut config = json!({
        "filters": { "api": "api/**", "web": ["web/**", "!**/*.md"], "docs": "docs/**", "libs": ["libs/<lib>/**", "libs/base"] },
        "outputs": { "composed": condition(random, &FILTER_NAMES, negation, 2) },
        "push": pick(random, &["before", "branch"]),
        "size": "1 kB",
    });
    let mut targets = Vec::new();
    for number in 0..JOBS {
        let mut job = json!({});
        add_conditions(random, &mut job, negation);
        targets.push(format!("j{number}"));
        if number > 0 && random.usize(..3) == 0 {
            job["needs"] = format!("j{}", random.usize(..number)).into();
        }
        if random.usize(..3) == 0 {
            job["each"] = "libs".into();
            targets.push(format!("j{number}/x"));
        }
        if random.bool() {
            job["matrix"] = json!([{ "id": "one" }, { "id": "two" }]);
            add_conditions(random, &mut job["matrix"][1], negation);
            targets.extend([format!("j{number}/one"), format!("j{number}/two")]);
        }
        config["jobs"][format!("j{number}")] = job;
    }
    let routes = (0..random.usize(..4)).map(|_| {
        let run: Vec<_> = (0..random.usize(..3))
            .map(|_| &targets[random.usize(..targets.len())])
            .collect();
        json!({ "paths": pick(random, &PATTERNS), "run": run })
    });
    let mut routes: Vec<Value> = routes.collect();
    // Without this, most diffs would hold a path that nothing claims.
    if random.usize(..3) > 0 {
        routes.push(json!({ "paths": "**", "run": [] }));
    }
    config["routes"] = routes.into();
    config
}

fn with_every_path(config: &Value) -> World {
    let mut files = PATHS.map(|path| (path, "")).to_vec();
    let config = config.to_string();
    files.push((CONFIG, &config));
    World::with(&files)
}

/// Each job that runs, and each of its rows.
fn selection(plan: &Value) -> BTreeSet<String> {
    let mut selection = BTreeSet::new();
    for (job, _) in plan["run"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(_, runs)| **runs == true)
    {
        let rows = plan["matrix"][job]["include"]
            .as_array()
            .into_iter()
            .flatten();
        selection.extend(rows.map(|row| format!("{job} {row}")).chain([job.clone()]));
    }
    selection
}

/// Calls `check` with many random configs, and a way to plan listed paths under each.
fn for_random_configs(
    negation: Negation,
    check: impl Fn(&mut Rng, &dyn Fn(&[&str]) -> BTreeSet<String>, &Value),
) {
    let repo = with_every_path(&json!({})).origin;
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let config = random_config(&mut random, negation);
        repo.write(CONFIG, config.to_string());
        let event = pick(&mut random, &["push", "pull_request"]);
        let plan = |paths: &[&str]| {
            selection(
                &repo
                    .plan(&paths.join(" "), &["--event", event])
                    .exits(0)
                    .json(),
            )
        };
        check(&mut random, &plan, &config);
    }
}

#[test]
fn a_full_run_contains_the_plan_of_any_diff() {
    for_random_configs(Negation::Allowed, |random, plan, config| {
        let full = plan(&[CONFIG]);
        for _ in 0..4 {
            let paths = some_paths(random);
            assert!(plan(&paths).is_subset(&full), "{paths:?} under {config}");
        }
    });
}

#[test]
fn with_no_negated_filter_one_more_path_never_removes_a_job() {
    for_random_configs(Negation::Never, |random, plan, config| {
        let mut paths = PATHS;
        random.shuffle(&mut paths);
        let plans: Vec<_> = (0..=paths.len())
            .map(|count| plan(&paths[..count]))
            .collect();
        for pair in plans.windows(2) {
            assert!(pair[0].is_subset(&pair[1]), "{paths:?} under {config}");
        }
    });
}

/// An event in a random history, and the flags that ask the command line about the same.
struct Case {
    world: World,
    step: Step,
    flags: Vec<&'static str>,
    /// Commits that a workspace might be left at.
    commits: Vec<String>,
}

fn random_case(random: &mut Rng) -> Case {
    let world = with_every_path(&random_config(random, Negation::Allowed));
    let repo = &world.origin;
    let mut commits = vec![world.start.clone()];
    commits.push(repo.commit(&[(
        CONFIG,
        &random_config(random, Negation::Allowed).to_string(),
    )]));
    let commit = |random: &mut Rng| {
        // Some files go back to what they were at first, and some are too large.
        let contents = [
            "".to_owned(),
            "x".repeat(2000),
            random.u32(..).to_string(),
            random.u32(..).to_string(),
        ];
        for path in some_paths(random) {
            repo.write(path, &contents[random.usize(..contents.len())]);
        }
        repo.commit(&[])
    };
    commits.push(commit(random));
    let event = pick(
        random,
        &["pull_request", "push", "push", "merge_group", "schedule"],
    );
    let branch = if event == "schedule" || (event == "push" && random.bool()) {
        "main"
    } else {
        "topic"
    };
    repo.branch(branch, "main");
    let mut pushes = vec![repo.id("HEAD")];
    pushes.extend((0..random.usize(1..4)).map(|_| commit(random)));
    commits.extend(pushes.clone());
    let (head, before) = (
        pushes.pop().unwrap(),
        pushes[random.usize(..pushes.len())].clone(),
    );

    let step = match event {
        "pull_request" => Step::pull_request(&repo.test_merge(&head), &repo.id("main"), &head),
        "push" => {
            repo.git(&[
                "update-ref",
                &format!("refs/remotes/origin/{branch}"),
                &before,
            ]);
            Step::push(branch, &before, &head)
        }
        "merge_group" => {
            let group =
                json!({ "merge_group": { "base_ref": "refs/heads/main", "head_sha": head } });
            Step::new(
                event,
                "refs/heads/gh-readonly-queue/main/pr-1",
                &head,
                group,
            )
        }
        _ => Step::new(event, "refs/heads/main", &head, json!({})),
    };
    let flags = vec!["plan", "--json", "--event", event, "--head", branch];
    Case {
        step: world.configured(step),
        world,
        flags,
        commits,
    }
}

/// The plan and the exit status. A test merge is a commit that the command line does not have.
fn answer(outcome: &Outcome) -> (Value, i32) {
    let mut plan = outcome.json();
    plan["head"].take();
    (plan, outcome.code)
}

#[test]
fn the_action_and_the_command_line_make_the_same_plan() {
    for seed in 0..30 {
        let case = random_case(&mut Rng::with_seed(seed));
        let (action, command_line) = (
            case.world.run(&case.step),
            case.world.origin.cli(&case.flags),
        );
        assert_eq!(answer(&action), answer(&command_line), "seed {seed}");
    }
}

/// A checkout of any commit, to any depth, with a copy of `main` that may be out of date.
fn random_workspace(case: &Case, random: &mut Rng) -> Repo {
    let any_commit = |random: &mut Rng| case.commits[random.usize(..case.commits.len())].clone();
    let options: &[&str] = [&[][..], &["--depth=1"], &["--filter=blob:none"]][random.usize(..3)];
    let workspace = case
        .world
        .origin
        .checkout_with(&any_commit(random), options);
    let stale = format!("+{}:refs/remotes/origin/main", any_commit(random));
    workspace.git(&[&["fetch", "-q"], options, &["origin", &stale]].concat());
    workspace.write("libs/left-over/a", "");
    workspace
}

#[test]
fn what_is_in_the_workspace_never_changes_the_plan() {
    for seed in 100..116 {
        let mut random = Rng::with_seed(seed);
        let case = random_case(&mut random);
        let expected = answer(&case.world.run(&case.step));
        for _ in 0..2 {
            let workspace = random_workspace(&case, &mut random);
            assert_eq!(answer(&case.step.run(&workspace)), expected, "seed {seed}");
        }
    }
}

#[test]
fn a_fault_at_any_request_gives_the_same_plan_a_full_run_or_a_failure() {
    let later = || "Retry-After: 3600\r\n".to_owned();
    let faults = [
        Fault::Status(403, String::new()),
        Fault::Status(404, String::new()),
        Fault::Status(429, later()),
        Fault::Status(503, later()),
        Fault::Corrupt,
        Fault::Body(Vec::new()),
        Fault::Body(b"<html>".to_vec()),
    ];
    let mut oversized = 0;
    for seed in 200..232 {
        let mut random = Rng::with_seed(seed);
        let case = random_case(&mut random);
        let workspace = if random.bool() {
            case.world.origin.no_checkout()
        } else {
            random_workspace(&case, &mut random)
        };
        let healthy = case.step.run(&workspace);
        oversized += usize::from(healthy.code == 1);
        let requests = case.world.server.state().requests.len();
        for sound in 0..requests {
            let fault = faults[random.usize(..faults.len())].clone();
            {
                let mut state = case.world.server.state();
                state.faults = vec![None; sound].into();
                state.faults.push_back(Some(fault.clone()));
                state.lasting_fault = random.bool().then_some(fault);
            }
            let outcome = case.step.run(&workspace);
            let context = format!("seed {seed}, request {sound}: {}", outcome.stdout);
            if outcome.code != 0 || answer(&outcome) == answer(&healthy) {
                continue;
            }
            assert!(outcome.json()["full"] == true, "{context}");
            assert!(
                selection(&healthy.json()).is_subset(&selection(&outcome.json())),
                "{context}"
            );
            let says_it_is_unchecked = outcome.json()["reason"] == "no-diff"
                && outcome.stdout.contains("size check was skipped");
            assert!(healthy.code == 0 || says_it_is_unchecked, "{context}");
        }
    }
    assert!(
        oversized >= 3,
        "only {oversized} cases had a file that is too large"
    );
}
