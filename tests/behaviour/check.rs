//! Each finding of `check`: an edit that causes it, and one close to it that does not.

use crate::*;

const GOOD_CONFIG: &str = "
filters:
  web: 'web/**'
routes:
  - { paths: 'docs/**', run: [] }
  - { paths: 'api/**', run: [test/unit] }
jobs:
  lint: true
  build: web
  test: { needs: build, matrix: [id: unit, id: slow] }
tests:
  - { changed: [docs/a], run: [lint] }
";

const GOOD_WORKFLOW: &str = "
on:
  pull_request:
jobs:
  plan:
    outputs:
      plan: ${{ steps.route.outputs.plan }}
      build: ${{ steps.route.outputs.run_build }}
    steps:
      - { id: route, uses: org/ci-router@v1 }
  lint:
    steps: [run: lint]
  build:
    needs: plan
    if: needs.plan.outputs.build == 'true'
  test:
    needs: [plan, build]
    if: ${{ fromJSON(needs.plan.outputs.plan).run.test }}
    strategy:
      matrix: ${{ fromJSON(needs.plan.outputs.plan).matrix.test }}
  result:
    if: always()
    needs: [plan, lint, build, test]
    steps:
      - uses: org/ci-router@v1
        with: { command: gate, needs: '${{ toJSON(needs) }}' }
";

type Edits<'a> = &'a [(&'a str, &'a str)];

/// The good repository, with each text replaced in whichever of the two files has it.
fn edited(edits: Edits) -> World {
    let (mut config, mut workflow) = (GOOD_CONFIG.to_owned(), GOOD_WORKFLOW.to_owned());
    for (old, new) in edits {
        assert!(config.contains(old) != workflow.contains(old), "{old}");
        (config, workflow) = (config.replace(old, new), workflow.replace(old, new));
    }
    World::with(&[(CONFIG, &config), (WORKFLOW, &workflow)])
}

/// Each of `failing` gives just this finding, and each of `passing` gives none.
#[track_caller]
fn finding(id: &str, failing: &[Edits], passing: &[Edits]) {
    let docs = project_file("docs/checks.md");
    let entry = docs
        .find(&format!("### `{id}`"))
        .unwrap_or_else(|| panic!("{id} is not documented"));
    let is_error = entry < docs.find("## Warnings").unwrap();
    for (edits, fails) in failing
        .iter()
        .map(|edits| (edits, true))
        .chain(passing.iter().map(|edits| (edits, false)))
    {
        let outcome = edited(edits).origin.cli(&["check", "--json"]);
        let report = outcome.json();
        let mut ids: Vec<&str> = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| finding["id"].as_str().unwrap())
            .collect();
        ids.dedup();
        assert_eq!(
            ids,
            Vec::from_iter(fails.then_some(id)),
            "{edits:?}: {report:#}"
        );
        outcome.exits(i32::from(fails && is_error));
    }
}

#[test]
fn test_failed() {
    finding(
        "test-failed",
        &[
            &[("run: [lint]", "run: []")],
            &[("run: [lint]", "run: [lint, test/slow]")],
        ],
        &[&[]],
    );
}

#[test]
fn job_not_in_workflow() {
    finding(
        "job-not-in-workflow",
        &[&[("  build: web", "  build: web\n  e2e: web")]],
        &[&[("  lint:\n", "  LINT:\n")]],
    );
}

#[test]
fn job_not_in_gate() {
    let dropped = ("[plan, lint, ", "[plan, ");
    finding(
        "job-not-in-gate",
        &[&[dropped]],
        &[&[
            dropped,
            ("lint: true", "lint: { if: true, required: false }"),
        ]],
    );
}

#[test]
fn ungated_job() {
    let added = ("  result:", "  extra: { needs: lint }\n  result:");
    let after_gate = (
        "  result:",
        "  deploy: { needs: result }\n  notify: { needs: deploy }\n  result:",
    );
    finding(
        "ungated-job",
        &[&[added], &[("[plan, lint, ", "[lint, ")]],
        &[
            &[added, ("build, test]", "build, test, extra]")],
            &[after_gate],
        ],
    );
}

#[test]
fn no_gate() {
    finding(
        "no-gate",
        &[&[("command: gate", "command: check")]],
        &[&[("org/ci-router@v1", "./tools/router")]],
    );
}

#[test]
fn gate_not_always() {
    let failing: [Edits; 5] = [
        &[("    if: always()\n", "")],
        &[("always()", "'!cancelled()'")],
        &[("always()", "always() && github.ref != 'x'")],
        &[(
            "        with: { command",
            "        continue-on-error: true\n        with: { command",
        )],
        &[(
            "        with: { command",
            "        if: github.ref != 'x'\n        with: { command",
        )],
    ];
    finding(
        "gate-not-always",
        &failing,
        &[&[("always()", "${{ Always() }}")]],
    );
}

#[test]
fn path_trigger() {
    let failing: [Edits; 2] = [
        &[("pull_request:", "pull_request: { paths: [a] }")],
        &[("pull_request:", "push: { paths-ignore: [a] }")],
    ];
    finding(
        "path-trigger",
        &failing,
        &[&[("pull_request:", "pull_request: { branches: [main] }")]],
    );
}

#[test]
fn unknown_output() {
    let reading = |text: &str| {
        format!(
            "    steps: [run: 'echo ${{{{ fromJSON(needs.plan.outputs.plan).{text} }}}}']\n    strategy:"
        )
    };
    let (filter, section, matrix, good) = (
        reading("filters.wbe"),
        reading("jobs"),
        reading("matrix.build"),
        reading("filters.WEB"),
    );
    let failing: [Edits; 6] = [
        &[(
            "plan: ${{ steps.route.outputs.plan }}",
            "plan: ${{ steps.route.outputs.changes }}\n      p: ${{ steps.route.outputs.plan }}",
        )],
        &[(".run.test", ".run.tests")],
        &[("outputs.run_build", "outputs.run_biuld")],
        &[("    strategy:", &filter)],
        &[("    strategy:", &section)],
        &[("    strategy:", &matrix)],
    ];
    let passing: [Edits; 3] = [
        &[("    strategy:", &good)],
        &[(".run.test", "['run']['test']")],
        &[(".matrix.test }}", ".matrix.test.include }}")],
    ];
    finding("unknown-output", &failing[..], &passing);
}

#[test]
fn output_not_passed() {
    let failing: [Edits; 4] = [
        &[("      plan: ${{ steps.route.outputs.plan }}\n", "")],
        &[("needs.plan.outputs.build", "needs.plan.outputs.run_build")],
        &[("id: route", "id: router")],
        &[("    needs: plan\n", "")],
    ];
    finding(
        "output-not-passed",
        &failing,
        &[&[(
            "steps.route.outputs.run_build",
            "fromJSON(steps.route.outputs.plan).run.build",
        )]],
    );
}

#[test]
fn if_ignores_plan() {
    let failing: [Edits; 7] = [
        &[("if: ${{ fromJSON", "if: ${{ !fromJSON")],
        &[(" == 'true'", " != 'true'")],
        &[("    if: needs.plan.outputs.build == 'true'\n", "")],
        &[(".run.test", ".run.build")],
        &[(" == 'true'", "")],
        &[(".run.test", ".run.test == 'true'")],
        &[("    steps: [run: lint]", "    if: github.ref == 'x'")],
    ];
    finding(
        "if-ignores-plan",
        &failing,
        &[&[(
            "needs.plan.outputs.build == 'true'",
            "fromJSON(needs.plan.outputs.build)",
        )]],
    );
}

#[test]
fn matrix_ignores_plan() {
    finding(
        "matrix-ignores-plan",
        &[&[(
            "${{ fromJSON(needs.plan.outputs.plan).matrix.test }}",
            "{ id: [unit] }",
        )]],
        &[&[]],
    );
}

#[test]
fn unselectable_job() {
    finding(
        "unselectable-job",
        &[&[("run: [test/unit]", "run: []")]],
        &[&[("  build: web", "  build:")]],
    );
}

#[test]
fn skippable_need() {
    let apart = ("needs: build, ", "");
    let by_condition = [
        apart,
        ("run: [test/unit]", "run: []"),
        ("test: { ", "test: { if: web && !full, "),
        ("build: web", "build: wide"),
        ("\nroutes:", "\noutputs: { wide: web || full }\nroutes:"),
    ];
    let passing: [Edits; 4] = [
        &[apart, ("[test/unit]", "[test/unit, build]")],
        &by_condition,
        &[
            apart,
            ("if: ${{ fromJSON", "if: ${{ !cancelled() && fromJSON"),
        ],
        &[("    needs: plan\n", "    needs: [plan, lint]\n")],
    ];
    let unplanned = [
        ("  result:", "  extra: { needs: build }\n  result:"),
        ("build, test]", "build, test, extra]"),
    ];
    finding("skippable-need", &[&[apart], &unplanned], &passing);
}

#[test]
fn invalid_workflow() {
    let world = edited(&[]);
    world.origin.write(".github/workflows/other.yml", "jobs: [");
    world.origin.cli(&["check"]).exits(0);
    world
        .origin
        .write(".github/workflows/other.yml", "jobs: [ci-router");
    world
        .origin
        .cli(&["check"])
        .exits(1)
        .says("error[invalid-workflow]");
}

#[test]
fn no_workflow() {
    let world = edited(&[("{ id: route,", "{ with: { config: other.yml }, id: route,")]);
    world
        .origin
        .cli(&["check"])
        .exits(0)
        .says("warning[no-workflow]");
    finding(
        "no-workflow",
        &[],
        &[&[(
            "{ id: route,",
            "{ with: { config: ./.github/ci-router.yml }, id: route,",
        )]],
    );
}

#[test]
fn dead_pattern() {
    let failing: [Edits; 3] = [
        &[("'web/**'", "['web/**', 'ui/**']")],
        &[("'web/**'", "['web/**', '!**/*.png']")],
        &[("\ntests:", "\nsize: { allow: gone }\ntests:")],
    ];
    finding(
        "dead-pattern",
        &failing,
        &[&[("'web/**'", "['web/**', '{ui,api}/**']")]],
    );
    edited(&[("'web/**'", "['web/**', api]")])
        .origin
        .cli(&["check"])
        .says("it names a directory; write 'api/**'");
}

#[test]
fn shadowed_route() {
    let (first, last) = (
        "  - { paths: 'docs/**', run: [] }\n",
        "  - { paths: 'docs/a', run: [] }\n",
    );
    finding(
        "shadowed-route",
        &[&[(first, &format!("{first}{last}"))]],
        &[&[(
            first,
            &format!("{}{first}", last.replace("docs/a", "web/a")),
        )]],
    );
}

#[test]
fn unclaimed_files() {
    finding(
        "unclaimed-files",
        &[&[("web: 'web/**'", "web: 'api/**'")]],
        &[&[]],
    );
    let world = edited(&[]);
    world.origin.touch(&["new/a/1", "new/b/2", "LICENSE"]);
    world
        .origin
        .cli(&["check"])
        .exits(0)
        .says("claims 3 tracked files")
        .says("new/: 2 files, such as new/a/1")
        .says("LICENSE");
}

#[test]
fn pattern_trap() {
    finding(
        "pattern-trap",
        &[
            &[("'web/**'", "'web/**a'")],
            &[("'web/**'", "['web/**', '/api/**']")],
        ],
        &[&[("'web/**'", "'web/**/*a'")]],
    );
}

#[test]
fn a_terminal_gets_a_snippet_and_a_runner_an_annotation_with_no_checkout() {
    let world = edited(&[(".run.test", ".run.tests")]);
    (world.origin.cli(&["check"]).exits(1))
        .says("error[unknown-output]: unknown job `tests`")
        .says("--> .github/workflows/ci.yml:18:9")
        .says("18 |     if: ${{ fromJSON(needs.plan.outputs.plan).run.tests }}")
        .says("did you mean `test`?");
    let step = world
        .configured(Step::manual("main", &world.start))
        .input("command", "check");
    let outcome = world
        .run(&step)
        .exits(1)
        .says("::error title=unknown-output,file=.github/workflows/ci.yml,line=18,col=9::");
    assert!(outcome.summary.contains("`unknown-output`"));
    world
        .run(&step.input("filters", "a: 'gone/**'"))
        .exits(0)
        .says("::warning title=dead-pattern::input `filters`, line 1");
}

#[test]
fn dead_target() {
    let each = [
        ("web: 'web/**'", "web: '<app>/a'"),
        ("  build: web", "  build: { each: web }"),
        ("[docs/a]", "[docs/b]"),
        (
            "    needs: plan\n",
            "    needs: plan\n    strategy: { matrix: '${{ fromJSON(needs.plan.outputs.plan).matrix.build }}' }\n",
        ),
    ];
    let routed = |target| [&each[..], &[("[test/unit]", target)]].concat();
    finding(
        "dead-target",
        &[&routed("[test/unit, build/wbe]")],
        &[&routed("[test/unit, build/web]")],
    );
}

#[test]
fn negated_filter() {
    let slow_if = |row| {
        [
            ("id: slow", row),
            ("[docs/a], run: [lint]", "[web/a], run: [lint, build]"),
        ]
    };
    let passing: [Edits; 2] = [
        &slow_if("{ id: slow, if: '!only.web' }"),
        &slow_if("{ id: slow, if: 'full || !web' }"),
    ];
    finding(
        "negated-filter",
        &[&slow_if("{ id: slow, if: '!web' }")],
        &passing,
    );
}

#[test]
fn hidden_failure() {
    let lenient = ("    steps: [run: lint]", "    continue-on-error: true");
    finding(
        "hidden-failure",
        &[&[lenient]],
        &[&[
            lenient,
            ("lint: true", "lint: { if: true, required: false }"),
        ]],
    );
}

#[test]
fn wrong_runner() {
    let on = |runner| ("    outputs:\n", runner);
    finding(
        "wrong-runner",
        &[&[on("    runs-on: macos-15\n    outputs:\n")]],
        &[&[on("    runs-on: [self-hosted, linux]\n    outputs:\n")]],
    );
}

#[test]
fn gate_without_needs() {
    let failing: [Edits; 2] = [
        &[(", needs: '${{ toJSON(needs) }}'", "")],
        &[("toJSON(needs)", "needs")],
    ];
    finding(
        "gate-without-needs",
        &failing,
        &[&[("toJSON(needs)", "toJson( needs )")]],
    );
}

#[test]
fn no_read_permission() {
    let granting = |permissions| [("\non:", permissions)];
    let passing: [Edits; 2] = [
        &granting("\npermissions: read-all\non:"),
        &granting("\npermissions: { contents: read }\non:"),
    ];
    finding(
        "no-read-permission",
        &[&granting("\npermissions: { pull-requests: read }\non:")],
        &passing,
    );
}

#[test]
fn narrowed_if() {
    let failing: [Edits; 1] = [&[(".run.test", ".run.test && (github.ref == 'a' || vars.B)")]];
    finding(
        "narrowed-if",
        &failing,
        &[&[(
            ".run.test",
            ".run.test && !cancelled() && needs.build.result != 'failure'",
        )]],
    );
}

#[test]
fn each_selects_all() {
    let matrix = "    needs: plan\n    strategy: { matrix: '${{ fromJSON(needs.plan.outputs.plan).matrix.build }}' }\n";
    let with = |job| {
        [
            ("web: 'web/**'", "web: '<app>/a'"),
            ("  build: web", job),
            ("[docs/a]", "[docs/b]"),
            ("    needs: plan\n", matrix),
        ]
    };
    finding(
        "each-selects-all",
        &[&with("  build: { each: web, if: full || web }")],
        &[&with("  build: { each: web, if: full }")],
    );
}

#[test]
fn other_ways_to_write_a_sound_workflow() {
    let passing: [Edits; 4] = [
        &[("outputs.plan).run.test", "outputs.plan || '{}').run.test")],
        &[
            (
                "steps.route.outputs.run_build",
                "toJSON(steps.route.outputs)",
            ),
            (
                "needs.plan.outputs.build ==",
                "fromJSON(needs.plan.outputs.build).run_build ==",
            ),
        ],
        &[
            ("always()", "${{ (always()) }}"),
            ("toJSON(needs)", "env.NEEDS"),
        ],
        &[(
            "    outputs:\n",
            "    runs-on: [self-hosted, linux, windows-cross]\n    outputs:\n",
        )],
    ];
    finding(
        "if-ignores-plan",
        &[&[(".run.test", ".run.test || true")]],
        &passing,
    );
}

#[test]
fn subtler_faults_in_the_wiring() {
    let single_outputs = [
        (
            "plan: ${{ steps.route.outputs.plan }}",
            "test: ${{ steps.route.outputs.run_test }}\n      rows: ${{ steps.route.outputs.matrix_test }}",
        ),
        ("outputs.plan).run.test", "outputs.test)"),
        ("outputs.plan).matrix.test", "outputs.rows)"),
    ];
    finding("output-not-passed", &[&single_outputs], &[]);
    let list = (
        "    outputs:\n",
        "    outputs:\n      list: ${{ steps.route.outputs.web_files }}\n",
    );
    finding(
        "unknown-output",
        &[&[list], &[(".matrix.test", ".matrix.test.includes")]],
        &[&[
            list,
            ("{ id: route,", "{ id: route, with: { list-files: json },"),
        ]],
    );

    let rows = (
        "    needs: plan\n",
        "    needs: plan\n    strategy: { matrix: '${{ fromJSON(needs.plan.outputs.plan).matrix.build }}' }\n",
    );
    let unplanned = [
        ("  result:", "  pre: { if: github.ref == 'x' }\n  result:"),
        ("build, test]", "build, test, pre]"),
        ("[plan, build]", "[plan, build, pre]"),
    ];
    finding(
        "skippable-need",
        &[
            &[rows, ("  build: web", "  build: { matrix: [if: web] }")],
            &unplanned,
        ],
        &[],
    );
}
