//! The jobs that test each ecosystem's packages.

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use super::npm;
use crate::init::Project;
use crate::init::editor::{flow, quoted};
use crate::init::names::identifier;
use crate::packages::{Kind, Workspace, layout::Package};

/// A workspace under such a directory is material for tests or for readers.
const SAMPLE_DIRECTORIES: [&str; 9] = [
    "example",
    "examples",
    "fixtures",
    "__fixtures__",
    "testdata",
    "template",
    "templates",
    "third_party",
    "vendor",
];

/// One job and its filter.
pub struct Suite {
    pub id: String,
    /// The filter's entries, as YAML.
    pub filter: String,
    /// With more than one, they are dealt into batches.
    pub packages: usize,
    pub steps: Vec<Json>,
}

/// A workspace, with all the others of its kind.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub project: &'a Project<'a>,
    pub kind: Kind,
    pub workspace: &'a Workspace,
    all: &'a [(Kind, Workspace)],
}

/// A package that is in no workspace with others, and how to test it in its directory.
pub struct Lone {
    pub tool: &'static str,
    pub set_up: Vec<Json>,
    pub command: String,
}

pub fn find(project: &Project, all: &[(Kind, Workspace)]) -> Vec<Suite> {
    let is_sample = |root: &str| {
        root.split('/')
            .any(|name| SAMPLE_DIRECTORIES.contains(&name))
    };
    let everything = all.iter().map(|(kind, workspace)| Found {
        project,
        kind: *kind,
        workspace,
        all,
    });
    let found: Vec<Found> = everything
        .filter(|found| found.packages().next().is_some() && !is_sample(&found.workspace.root))
        .collect();
    let go_modules = found
        .iter()
        .filter(|found| found.kind == Kind::GoModule)
        .flat_map(|found| found.packages())
        .count();

    let mut suites = Vec::new();
    let mut lone: IndexMap<(Kind, String), (Lone, Vec<&str>)> = IndexMap::new();
    for found in found {
        let is_workspace = found.packages().nth(1).is_some();
        match found.kind {
            Kind::Cargo if is_workspace => suites.push(cargo(found)),
            Kind::Maven if is_workspace => suites.push(maven(found)),
            Kind::Npm if is_workspace => suites.extend(npm::workspace(found)),
            Kind::Go if go_modules == 1 => suites.push(go_packages(found)),
            Kind::Go => {}
            Kind::GoModule if go_modules == 1 => {}
            kind => {
                for (package, how) in found
                    .packages()
                    .filter_map(|package| Some((package, on_its_own(found, package)?)))
                {
                    lone.entry((kind, how.command.clone()))
                        .or_insert((how, Vec::new()))
                        .1
                        .push(&package.dir);
                }
            }
        }
    }
    suites.extend(
        lone.into_iter()
            .map(|((kind, _), (how, dirs))| one_by_one(kind, how, &dirs)),
    );
    if suites.is_empty() {
        suites.extend(whole_repository(project));
    }
    suites
}

impl<'a> Found<'a> {
    pub fn packages(self) -> impl Iterator<Item = &'a Package> {
        self.workspace
            .packages
            .iter()
            .filter(|package| !package.is_nested)
    }

    /// A path under the workspace's root.
    pub fn path(self, name: &str) -> String {
        under(&self.workspace.root, name)
    }

    pub fn has(self, name: &str) -> bool {
        self.project.tracked.contains(&self.path(name).as_bytes())
    }

    /// A job for the whole workspace. Its wildcard takes in packages that are added later.
    pub fn suite(self, tool: &str, steps: Vec<Json>) -> Suite {
        let root = &self.workspace.root;
        let is_inside =
            |dir: &str| root.is_empty() || dir == root || dir.starts_with(&format!("{root}/"));
        let mut patterns = vec![under(&literal(root), "**")];
        patterns.extend(
            self.packages()
                .filter(|package| !is_inside(&package.dir))
                .map(|package| literal(&package.dir)),
        );
        for (_, other) in self
            .all
            .iter()
            .filter(|(kind, other)| *kind == self.kind && other.root != *root)
        {
            let strangers = other
                .packages
                .iter()
                .filter(|package| !package.is_nested && is_inside(&package.dir));
            patterns.extend(strangers.map(|package| format!("!{}", literal(&package.dir))));
        }
        Suite {
            id: identifier(&format!("{tool} {root}")),
            filter: entry(self.kind, &patterns),
            packages: self.packages().count(),
            steps,
        }
    }

    /// A step that runs in the workspace's root.
    pub fn run(self, script: &str) -> Json {
        run_in(&self.workspace.root, script)
    }
}

fn cargo(found: Found) -> Suite {
    let locked = if found.has("Cargo.lock") {
        " --locked"
    } else {
        ""
    };
    let script = format!(
        "for package in $PACKAGES; do set -- \"$@\" --package \"$package\"; done\ncargo test{locked} \"$@\"\n"
    );
    found.suite(
        "cargo",
        vec![with_batch(found.run(&script), "PACKAGES", "package", " ")],
    )
}

fn maven(found: Found) -> Suite {
    let maven = format!(
        "{} --batch-mode --projects \":$MODULES\"",
        maven_command(found)
    );
    let script = format!("{maven} --also-make -DskipTests install\n{maven} verify\n");
    found.suite(
        "maven",
        vec![
            set_up_java(),
            with_batch(found.run(&script), "MODULES", "package", ",:"),
        ],
    )
}

fn maven_command(found: Found) -> &'static str {
    if found.has("mvnw") { "./mvnw" } else { "mvn" }
}

fn go_packages(found: Found) -> Suite {
    let set_up = json!({ "uses": "actions/setup-go@v6", "with": { "go-version-file": found.path("go.mod") } });
    if found.packages().nth(1).is_none() {
        return found.suite("go", vec![set_up, found.run("go test ./...")]);
    }
    // `go test` refuses a package that has no file for this platform, unless a wildcard names it.
    let script = "go list ./... > \"$RUNNER_TEMP/all\"\ntr ' ' '\\n' <<< \"$PACKAGES\" | sort | comm -12 - <(sort \"$RUNNER_TEMP/all\") | xargs -r go test\n";
    found.suite(
        "go",
        vec![
            set_up,
            with_batch(found.run(script), "PACKAGES", "package", " "),
        ],
    )
}

/// None if the package has no tests to run.
fn on_its_own(found: Found, package: &Package) -> Option<Lone> {
    let lone = |tool, set_up, command: &str| {
        Some(Lone {
            tool,
            set_up,
            command: command.to_owned(),
        })
    };
    let is_python_test = |path: &&[u8]| {
        let inside = str::from_utf8(path)
            .ok()
            .and_then(|path| path.strip_prefix(&under(&package.dir, "")));
        inside.is_some_and(|inside| inside.ends_with(".py") && inside.contains("test"))
    };
    match found.kind {
        Kind::Cargo => lone("cargo", Vec::new(), "cargo test"),
        Kind::Maven => lone(
            "maven",
            vec![set_up_java()],
            &format!("{} --batch-mode verify", maven_command(found)),
        ),
        Kind::Npm => npm::on_its_own(found),
        Kind::Go | Kind::GoModule => lone(
            "go",
            vec![json!({ "uses": "actions/setup-go@v6", "with": { "go-version": "stable" } })],
            "go test ./...",
        ),
        Kind::Python if !found.project.tracked.iter().any(is_python_test) => None,
        Kind::Python if found.has("poetry.lock") => lone(
            "poetry",
            vec![json!({ "run": "pipx install poetry" })],
            "poetry install && poetry run pytest",
        ),
        Kind::Python => lone(
            "uv",
            vec![json!({ "uses": "astral-sh/setup-uv@v7" })],
            "uv run --with pytest pytest",
        ),
    }
}

/// One job for all the packages that are tested by the same command.
fn one_by_one(
    kind: Kind,
    Lone {
        tool,
        mut set_up,
        command,
    }: Lone,
    dirs: &[&str],
) -> Suite {
    set_up.push(match dirs {
        [only] => run_in(only, &command),
        _ => in_each_directory(&command),
    });
    Suite {
        id: tool.to_owned(),
        filter: entry(
            kind,
            &Vec::from_iter(
                dirs.iter()
                    .map(|dir| literal(if dir.is_empty() { "." } else { dir })),
            ),
        ),
        packages: dirs.len(),
        steps: set_up,
    }
}

/// For a build whose graph is not known, any change is a reason to test.
fn whole_repository(project: &Project) -> Option<Suite> {
    let has_test_target = (project.read_file)("Makefile")
        .is_ok_and(|file| file.text.lines().any(|line| line.starts_with("test:")));
    let steps = if project.tracked.contains(&b"gradlew".as_slice()) {
        vec![set_up_java(), json!({ "run": "./gradlew check" })]
    } else if has_test_target {
        vec![json!({ "run": "make test" })]
    } else {
        return None;
    };
    Some(Suite {
        id: "test".to_owned(),
        filter: "'**', '!.github/**'".to_owned(),
        packages: 1,
        steps,
    })
}

pub fn in_each_directory(command: &str) -> Json {
    let script = format!("for dir in $DIRS; do\n  (cd \"$dir\" && {command})\ndone\n");
    with_batch(json!({ "run": script }), "DIRS", "dir", " ")
}

/// Whoever opens a pull request chooses these names, so they reach the script as a variable and not as code.
fn with_batch(mut step: Json, variable: &str, field: &str, separator: &str) -> Json {
    step["env"] = json!({ variable: format!("${{{{ join(matrix.{field}, '{separator}') }}}}") });
    step
}

fn run_in(directory: &str, script: &str) -> Json {
    match directory {
        "" => json!({ "run": script }),
        _ => json!({ "run": script, "working-directory": directory }),
    }
}

fn set_up_java() -> Json {
    json!({ "uses": "actions/setup-java@v5", "with": { "distribution": "temurin", "java-version": 21 } })
}

fn entry(kind: Kind, patterns: &[String]) -> String {
    match patterns {
        [only] => format!("{}: {}", kind.name(), quoted(only)),
        _ => format!("{}: {}", kind.name(), flow(&json!(patterns))),
    }
}

fn under(directory: &str, name: &str) -> String {
    if directory.is_empty() {
        name.to_owned()
    } else {
        format!("{directory}/{name}")
    }
}

/// A pattern that matches this directory alone.
fn literal(directory: &str) -> String {
    let escaped = |c: char| {
        if "\\*?[]{}()<!".contains(c) {
            format!("\\{c}")
        } else {
            c.to_string()
        }
    };
    directory.chars().map(escaped).collect()
}
