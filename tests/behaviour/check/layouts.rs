//! The planner, the gate and the jobs in called workflows, composite actions and scripts.

use super::*;

const PLANNER_JOB: &str = "    outputs:
      plan: ${{ steps.route.outputs.plan }}
      build: ${{ steps.route.outputs.run_build }}
    steps:
      - { id: route, uses: org/ci-router@v1 }
";
const GATE_STEPS: &str = "    steps:
      - uses: org/ci-router@v1
        with: { command: gate, needs: '${{ toJSON(needs) }}' }
";

const CALLED_PLANNER: [Edit; 2] = [
    Replace(PLANNER_JOB, "    uses: ./.github/workflows/plan.yml\n"),
    File(
        ".github/workflows/plan.yml",
        "on:
  workflow_call:
    outputs:
      plan: { value: '${{ jobs.inner.outputs.whole }}' }
      build: { value: '${{ fromJSON(jobs.inner.outputs.whole).run.build }}' }
jobs:
  inner:
    outputs: { whole: '${{ steps.route.outputs.plan }}' }
    steps: [{ id: route, uses: org/ci-router@v1 }]
",
    ),
];

const WRAPPED_PLANNER: [Edit; 2] = [
    Replace(
        "id: route, uses: org/ci-router@v1",
        "id: route, uses: ./.github/actions/ci-router",
    ),
    File(
        ".github/actions/ci-router/action.yaml",
        "inputs:
  config: { default: .github/ci-router.yml }
outputs:
  plan: { value: '${{ steps.inner.outputs.plan }}' }
  run_build: { value: '${{ steps.inner.outputs.run_build }}' }
runs:
  using: composite
  steps: [{ id: inner, uses: org/ci-router@v1, with: { config: '${{ inputs.config }}' } }]
",
    ),
];

const CALLED_GATE: [Edit; 2] = [
    Replace(
        GATE_STEPS,
        "    uses: $/.github/workflows/gate.yml\n    with: { results: '${{ toJSON(needs) }}' }\n",
    ),
    File(
        ".github/workflows/gate.yml",
        "on:
  workflow_call:
    inputs: { results: { type: string } }
jobs:
  verdict:
    steps: [{ uses: org/ci-router@v1, with: { command: gate, needs: '${{ inputs.results }}' } }]
",
    ),
];

pub const CALLED_MATRIX: [Edit; 2] = [
    Replace(
        "    strategy:\n      matrix: ${{ fromJSON(needs.plan.outputs.plan).matrix.test }}\n",
        "    uses: ./.github/workflows/test.yml\n    with: { plan: '${{ needs.plan.outputs.plan }}' }\n",
    ),
    File(
        ".github/workflows/test.yml",
        "on:
  workflow_call:
    inputs: { plan: { type: string } }
jobs:
  row:
    name: ${{ matrix.id }}
    strategy: { matrix: '${{ fromJSON(inputs.plan).matrix.test }}' }
",
    ),
];

/// The whole of the sound workflow, behind a caller.
const THIN_CALLER: [Edit; 2] = [
    Replace("  pull_request:", "  workflow_call:"),
    File(
        ".github/workflows/pr.yml",
        "on: { pull_request: {} }\njobs:\n  ci: { uses: ./.github/workflows/ci.yml }\n",
    ),
];

const SECOND_WORKFLOW: [Edit; 2] = [
    Replace("  build: web", "  build: web\n  e2e: web"),
    File(
        ".github/workflows/e2e.yml",
        "on: pull_request
jobs:
  changes:
    outputs: { plan: '${{ steps.plan.outputs.plan }}' }
    steps: [{ id: plan, uses: org/ci-router@v2 }]
  e2e:
    needs: changes
    if: fromJSON(needs.changes.outputs.plan).run.e2e
  done:
    if: Always()
    needs: [changes, e2e]
    steps: [{ uses: org/ci-router@v2, with: { command: gate, needs: '${{ toJson(needs) }}' } }]
",
    ),
];

const SCRIPTS: [Edit; 2] = [
    Replace(
        "      - { id: route, uses: org/ci-router@v1 }\n",
        "      - { uses: org/ci-router/native@v1, with: { command: install } }\n      - { id: route, run: ci-router action }\n",
    ),
    Replace(
        GATE_STEPS,
        "    env: { INPUT_COMMAND: gate }\n    steps:\n      - run: |\n          ./bin/ci-router action\n        env: { INPUT_NEEDS: '${{ toJSON(needs) }}' }\n",
    ),
];

fn with<'a>(layout: [Edit<'a>; 2], edit: Edit<'a>) -> [Edit<'a>; 3] {
    [layout[0], layout[1], edit]
}

#[test]
fn sound_layouts_have_no_finding() {
    assert_sound(&[
        &CALLED_PLANNER,
        &WRAPPED_PLANNER,
        &CALLED_GATE,
        &CALLED_MATRIX,
        &THIN_CALLER,
        &SECOND_WORKFLOW,
        &SCRIPTS,
        &[CALLED_PLANNER, CALLED_GATE, CALLED_MATRIX, THIN_CALLER].concat(),
        &[Replace(
            GATE_STEPS,
            "    steps:\n      - run: echo \"$NEEDS\" | ci-router gate --needs -\n        env: { NEEDS: '${{ toJSON(needs) }}' }\n",
        )],
    ]);
}

#[test]
fn outputs_are_followed_outwards() {
    assert_reports!(
        "output-not-passed",
        with(
            CALLED_PLANNER,
            Replace("      plan: { value", "      other: { value")
        ),
        with(CALLED_PLANNER, Replace("{ whole:", "{ all:")),
        with(WRAPPED_PLANNER, Replace("  run_build: {", "  other: {")),
    );
}

#[test]
fn a_wrong_name_is_reported_where_it_is_written() {
    assert_reports!(
        "unknown-output",
        with(CALLED_PLANNER, Replace(".run.build", ".run.biuld")),
        with(
            WRAPPED_PLANNER,
            Replace("inner.outputs.run_build", "inner.outputs.run_biuld")
        ),
        with(
            CALLED_MATRIX,
            Replace("plan).matrix.test", "plan).matrix.tset")
        ),
        with(
            SECOND_WORKFLOW,
            Replace(
                ".run.e2e",
                ".run.e2e\n    name: ${{ fromJSON(needs.changes.outputs.plan).run.lint }}"
            )
        ),
    );
}

#[test]
fn inputs_are_followed_inwards() {
    assert_reports!(
        "unknown-matrix-field",
        with(CALLED_MATRIX, Replace("matrix.id", "matrix.name"))
    );
    reported(
        "no-workflow",
        &[&with(
            WRAPPED_PLANNER,
            Replace(
                "actions/ci-router",
                "actions/ci-router, with: { config: other.yml }",
            ),
        )],
    );
}

#[test]
fn every_job_around_the_gate_must_run() {
    assert_reports!(
        "gate-not-always",
        with(CALLED_GATE, Replace("    if: always()\n", "")),
        with(
            CALLED_GATE,
            Replace("  verdict:", "  verdict:\n    if: vars.GATE")
        ),
    );
}

#[test]
fn every_job_around_the_planner_must_run() {
    assert_reports!(
        "planner-not-always",
        with(
            CALLED_PLANNER,
            Replace("  inner:", "  inner:\n    continue-on-error: true")
        ),
        with(
            WRAPPED_PLANNER,
            Replace("{ id: inner,", "{ id: inner, if: env.PLAN,")
        ),
    );
}

#[test]
fn a_callers_triggers_count() {
    assert_reports!(
        "path-trigger",
        with(
            THIN_CALLER,
            Replace("pull_request: {}", "pull_request: { paths: [a] }")
        )
    );
    assert_sound(&[&with(
        THIN_CALLER,
        Replace("pull_request: {}", "push: { paths: [a] }"),
    )]);
}

#[test]
fn a_gate_cannot_see_into_a_called_workflow() {
    let inner_job = [
        Replace(
            "  row:\n",
            "  smoke:\n    if: fromJSON(inputs.plan).run.smoke\n  row:\n",
        ),
        Replace("  build: web", "  build: web\n  smoke: { if: web }"),
    ];
    assert_reports!("job-not-in-gate", [CALLED_MATRIX, inner_job].concat());
    assert_sound(&[&[
        &CALLED_MATRIX[..],
        &inner_job,
        &[Replace("{ if: web }", "{ if: web, required: false }")],
    ]
    .concat()]);
}

#[test]
fn a_script_takes_its_inputs_from_the_environment() {
    assert_reports!(
        "gate-without-needs",
        with(SCRIPTS, Replace("INPUT_NEEDS", "NEEDS"))
    );
    reported(
        "no-workflow",
        &[&with(
            SCRIPTS,
            Replace(
                "run: ci-router action",
                "run: ci-router action, env: { INPUT_CONFIG: other.yml }",
            ),
        )],
    );
}

#[test]
fn only_the_named_workflows_are_audited() {
    let repo = edited(&with(
        SECOND_WORKFLOW,
        Replace("if: Always()", "name: done"),
    ));
    repo.cli(&["check"]).exits(1);
    repo.cli(&["check", "--workflow", WORKFLOW]).exits(0);
    repo.write(
        "draft.yml",
        SOUND_WORKFLOW.replace(".run.test", ".run.tests"),
    );
    let outcome = repo.cli(&["check", "--json", "--workflow", "draft.yml"]);
    assert_eq!(findings(&outcome).0, ["unknown-output"]);
}

#[test]
fn the_action_follows_the_same_files_with_no_checkout() {
    let moved = [
        Replace("./.github/actions/ci-router", "./docs/ci-router"),
        Replace("  run_build: {", "  other: {"),
    ];
    let mut files = files(&[WRAPPED_PLANNER, moved].concat());
    files.last_mut().unwrap().0 = "docs/ci-router/action.yaml".to_owned();
    let world = World::with(&Vec::from_iter(
        files.iter().map(|(path, text)| (&path[..], &text[..])),
    ));
    let step = world.configured(Step::manual("main", &world.start));
    insta::assert_snapshot!(world.run(&step.input("command", "check")).exits(1).summary);
}

#[test]
fn a_script_with_filters_is_no_second_planner() {
    let jobs_with = |variable: &str| {
        format!(
            "  other:
    outputs: {{ go: '${{{{ steps.other.outputs.go }}}}' }}
    steps: [{{ id: other, run: ci-router action, env: {{ {variable} }} }}]
  extra:
    needs: other
    if: needs.other.outputs.go == 'true'
  result:"
        )
    };
    let gated = Replace("[plan, lint,", "[plan, other, extra, lint,");
    let config = jobs_with("INPUT_CONFIG: other.yml");
    assert_sound(&[&[gated, Replace("  result:", &config)]]);
    let filters = jobs_with("INPUT_FILTERS: filters.yml");
    reported("narrowed-if", &[&[gated, Replace("  result:", &filters)]]);
}
