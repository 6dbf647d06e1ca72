//! Manifests come from forks. Each of these gets an answer, and none a hang.

use super::*;

#[test]
fn an_unreadable_manifest_affects_its_whole_workspace_with_a_warning() {
    let deep = |open: &str| open.repeat(100_000);
    let npm = [
        ("package.json", r#"{"workspaces": ["*"]}"#),
        ("a/package.json", "{}"),
    ];
    let cargo = [
        ("Cargo.toml", "workspace.members = ['*']"),
        ("a/Cargo.toml", "package.name = 'a'"),
    ];
    let python = [
        ("pyproject.toml", "tool.uv.workspace.members = ['*']"),
        ("a/pyproject.toml", "project.name = 'a'"),
    ];
    let go = [("go.work", "use ./a\nuse ./b"), ("a/go.mod", "module a")];
    let modules = "<project><modules><module>a</module><module>b</module></modules></project>";
    let maven = [("pom.xml", modules), ("a/pom.xml", "<project/>")];
    for (kind, files, broken, text) in [
        ("npm", npm, "b/package.json", "{".to_owned()),
        ("npm", npm, "b/package.json", deep("{\"a\":")),
        (
            "npm",
            npm,
            "b/package.json",
            format!("{{{}}}", " ".repeat(5 << 20)),
        ),
        ("cargo", cargo, "b/Cargo.toml", format!("a = {}", deep("["))),
        (
            "cargo",
            cargo,
            "b/Cargo.toml",
            format!("{}a = 1", deep("a.")),
        ),
        (
            "python",
            python,
            "b/pyproject.toml",
            "<<<<<<< HEAD".to_owned(),
        ),
        (
            "go-module",
            go,
            "b/go.mod",
            "module b\nrequire (".to_owned(),
        ),
        ("maven", maven, "b/pom.xml", deep("<a>")),
    ] {
        let repo = project(kind, &[&files[..], &[(broken, &text)]].concat());
        let outcome = repo
            .plan("elsewhere/a.txt", &[])
            .says(&format!("cannot read {broken}"));
        assert_eq!(rows(&outcome).trim_start_matches(". "), "a b", "{kind}");
    }
}

#[test]
fn with_an_unreadable_root_every_manifest_below_is_a_member() {
    let repo = project(
        "cargo",
        &[
            ("Cargo.toml", "[workspace"),
            ("a/Cargo.toml", "package.name = 'a'"),
        ],
    );
    let outcome = repo.plan("README.md", &[]).says("cannot read Cargo.toml");
    assert_eq!(rows(&outcome), ". a");
}

#[test]
fn paths_that_leave_the_repository_and_links_that_loop_lead_nowhere() {
    let manifest =
        r#"{"dependencies": {"x": "file:../../../etc", "y": "link:/etc", "z": "link:./one/z"}}"#;
    let repo = project(
        "npm",
        &[
            ("pnpm-workspace.yaml", "packages: ['*', '../*', '/*']"),
            ("a/package.json", manifest),
            (
                "a/a.js",
                "import '../../../b'; import './one/x'; read('/../../b')",
            ),
            ("b/package.json", "{}"),
        ],
    );
    for (target, path) in [
        ("two", "a/one"),
        ("one/deeper", "a/two"),
        ("/etc/passwd", "a/out"),
        ("../../b", "a/up"),
    ] {
        std::os::unix::fs::symlink(target, repo.path.join(path)).unwrap();
    }
    repo.commit(&[]);
    assert_affects(&repo, &[("a/one", "a"), ("b/a.js", "b")]);
}

#[test]
fn poms_that_refer_to_themselves_get_an_answer() {
    let doubling: String = (0..200)
        .map(|n| format!("<p{n}>${{p{0}}}${{p{0}}}</p{n}>", n + 1))
        .collect();
    let pom = |own: &str, other: &str, needed: &str| {
        format!(
            "<project><parent><groupId>g</groupId><artifactId>{other}</artifactId></parent>\
             <artifactId>{own}</artifactId><properties><self>${{self}}</self>{doubling}</properties>\
             <dependencies><dependency><artifactId>{needed}</artifactId></dependency></dependencies></project>"
        )
    };
    let top = "<project><artifactId>top</artifactId><packaging>pom</packaging><modules><module>.</module>\
               <module>a</module><module>b</module><module>c</module></modules></project>";
    let repo = project(
        "maven",
        &[
            ("pom.xml", top),
            ("a/pom.xml", &pom("a", "b", "${self}")),
            ("b/pom.xml", &pom("b", "a", "${p0}")),
            ("c/pom.xml", "<project><artifactId>c</artifactId></project>"),
        ],
    );
    assert_affects(&repo, &[("c/a", "a b c")]);
}

#[test]
fn a_source_too_large_to_read_may_reach_anything() {
    let large = " ".repeat((32 << 20) + 1);
    let files = [
        ("a/package.json", "{}"),
        ("a/a.js", &large),
        ("b/package.json", "{}"),
    ];
    let outcome = project("npm", &files)
        .plan("b/a.js", &[])
        .says("cannot read a/a.js");
    assert_eq!(rows(&outcome), "a b");
}

#[test]
fn a_name_stays_text_in_the_picture() {
    let manifest = r#"{"name": "a\"] --> x[\"<img src=x>\n```\n::error::"}"#;
    let outcome = project("npm", &[("a/package.json", manifest)]).cli(&["packages", "--mermaid"]);
    insta::assert_snapshot!(outcome.stdout, @r#"
    flowchart LR
      p0["a#34;#93; --#62; x#91;#34;#60;img src#61;x#62;#92;n#96;#96;#96;#92;n#58;#58;error#58;#58;"]
    "#);
}

#[test]
fn too_many_edges_mean_no_diff() {
    let repo = configured("filters: { all: [npm: 'p/*'] }");
    repo.write("package.json", r#"{"workspaces": ["p/*"]}"#);
    for number in 0..1001 {
        let manifest = r#"{"name": "same", "dependencies": {"same": "*"}}"#;
        repo.write(format!("p/{number}/package.json"), manifest);
    }
    repo.commit(&[]);
    assert_eq!(repo.plan("README.md", &[]).json()["reason"], "no-diff");
}
