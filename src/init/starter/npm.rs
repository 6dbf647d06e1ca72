//! The jobs for npm, pnpm, Yarn and Bun.

use serde_json::{Value as Json, json};

use super::suites::{Found, Lone, Suite, in_each_directory};

/// Words in a root's script that passes its work on to the members.
const FANS_OUT: [&str; 9] = [
    "-r",
    "--recursive",
    "--filter",
    "--workspaces",
    "-ws",
    "workspaces",
    "turbo",
    "lerna",
    "nx",
];

struct Manager {
    name: &'static str,
    set_up: Vec<Json>,
    install: &'static str,
}

pub fn workspace(found: Found) -> Vec<Suite> {
    let Manager {
        name,
        mut set_up,
        install,
    } = manager(found);
    let root_manifest = found.path("package.json");
    let members = || {
        found
            .packages()
            .filter(|package| package.dir != found.workspace.root)
    };
    let any_member_has =
        |wanted| members().any(|package| script(found, &package.manifest, wanted).is_some());
    set_up.push(found.run(install));
    if script(found, &root_manifest, "build").is_some() {
        set_up.push(found.run(&format!("{name} run build")));
    } else if name == "pnpm" && any_member_has("build") {
        set_up.push(found.run("pnpm --recursive run build"));
    }

    let mut suites = Vec::new();
    let root_test = script(found, &root_manifest, "test");
    let fans_out = root_test
        .as_ref()
        .is_some_and(|test| test.split_whitespace().any(|word| FANS_OUT.contains(&word)));
    if any_member_has("test") || root_test.is_none() {
        let root = if found.workspace.root.is_empty() {
            "."
        } else {
            &found.workspace.root
        };
        let is_root = if members().count() < found.packages().count() {
            format!("[ \"$dir\" = '{root}' ] || ")
        } else {
            String::new()
        };
        let test = in_each_directory(&format!(
            "if {is_root}! jq -e .scripts.test package.json > /dev/null; then echo \"$dir has no tests of its own\"; else {name} run test; fi"
        ));
        suites.push(found.suite(name, [&set_up[..], &[test]].concat()));
    }
    // One run at the root may test any member, so any of them selects it.
    if root_test.is_some() && !(fans_out && any_member_has("test")) {
        set_up.push(found.run(&format!("{name} run test")));
        let tool = if suites.is_empty() {
            name.to_owned()
        } else {
            format!("{name}-root")
        };
        suites.push(Suite {
            packages: 1,
            ..found.suite(&tool, set_up)
        });
    }
    suites
}

pub fn on_its_own(found: Found) -> Option<Lone> {
    script(found, &found.path("package.json"), "test")?;
    let Manager {
        name,
        set_up,
        install,
    } = manager(found);
    Some(Lone {
        tool: name,
        set_up,
        command: format!("{install} && {name} run test"),
    })
}

fn manager(found: Found) -> Manager {
    let node = json!({ "uses": "actions/setup-node@v6", "with": { "node-version": "lts/*" } });
    let (name, set_up, install) = if found.has("pnpm-lock.yaml") || found.has("pnpm-workspace.yaml")
    {
        let mut pnpm = json!({ "uses": "pnpm/action-setup@v4" });
        let path = found.path("package.json");
        // The action refuses a version if the manifest names one too.
        if manifest(found, &path)["packageManager"].is_null() {
            pnpm["with"] = json!({ "version": 10 });
        } else if !found.workspace.root.is_empty() {
            pnpm["with"] = json!({ "package_json_file": path });
        }
        ("pnpm", vec![pnpm, node], "pnpm install")
    } else if found.has("bun.lock") || found.has("bun.lockb") {
        (
            "bun",
            vec![json!({ "uses": "oven-sh/setup-bun@v2" })],
            "bun install",
        )
    } else if found.has("yarn.lock") {
        (
            "yarn",
            vec![
                node,
                json!({ "run": "npm install --global --force corepack" }),
            ],
            "yarn install",
        )
    } else if found.has("package-lock.json") {
        ("npm", vec![node], "npm ci")
    } else {
        ("npm", vec![node], "npm install")
    };
    Manager {
        name,
        set_up,
        install,
    }
}

fn manifest(found: Found, path: &str) -> Json {
    let source = (found.project.read_file)(path).ok();
    source
        .and_then(|source| serde_json::from_str(&source.text).ok())
        .unwrap_or_default()
}

fn script(found: Found, manifest_path: &str, name: &str) -> Option<String> {
    let manifest = manifest(found, manifest_path);
    // `npm init` writes a test script that only fails.
    let script = manifest["scripts"][name]
        .as_str()
        .filter(|script| !script.contains("no test specified"))?;
    Some(script.to_owned())
}
