mod oracle;

use proptest::prelude::*;

use super::automaton::Automaton;
use super::*;
use crate::seeded;

fn parse(text: &str) -> Pattern {
    Pattern::parse(text, Captures::On).unwrap()
}

fn is_match(text: &str, path: impl AsRef<[u8]>) -> bool {
    let (pattern, mut ids) = (parse(text), Vec::new());
    PatternSet::new([(0, &pattern)])
        .matches(path.as_ref(), &mut ids)
        .unwrap();
    ids.is_empty() == pattern.negated
}

fn inside(text: &str, submodule: &str) -> bool {
    let pattern = parse(text);
    let ids = PatternSet::new([(0, &pattern)]).inside_submodule(submodule.as_bytes());
    !ids.unwrap().is_empty()
}

fn value(pattern: &str, path: &str) -> Option<String> {
    Some(parse(pattern).captured(path)?.remove(0).1)
}

#[test]
fn the_dialect() {
    // A pattern, paths that it matches, and paths that it does not.
    let table = [
        (
            "*.toml",
            "Cargo.toml .toml .hidden.toml",
            "sub/Cargo.toml Cargo.toml.orig",
        ),
        ("web/**", "web web/.env web/x/y.ts", "webs/x app/web/x"),
        ("web/*/**", "web/x/y", "web/x web"),
        ("{cli,web/*}/**", "cli web/x web/x/y", "web"),
        ("web/**/**", "web web/x/y", "webs"),
        ("**/*.rs", "lib.rs src/x/.rs", "src/lib.rs/x librs"),
        ("**/Makefile", "Makefile x/y/Makefile", "x/GNUMakefile"),
        ("**/end.", "end. x/end.", "x/end"),
        (
            "web/**/main.ts",
            "web/main.ts web/x/y/main.ts",
            "web/xmain.ts",
        ),
        ("**.rs", "lib.rs src/x/lib.rs", "lib.rss"),
        ("src/**.rs", "src/lib.rs", "src/x/lib.rs"),
        ("!**.rs", "src/lib.rs", "lib.rs"),
        ("./web/*", "web/x", "./web/x web/x/y"),
        ("v?", "v1 vß v🦀", "v v12 v/"),
        ("[x-z][!0-9]", "xa z-", "x1 wa x/"),
        ("n[[:digit:]_]", "n4 n_", "nx"),
        ("{cli,web/{ui,api}}/**", "cli/x web/ui web/api/x", "web/x"),
        ("{**/x,y}", "x p/q/x y", "p/y"),
        ("v{8..11}", "v8 v10 v11", "v7 v12 v1"),
        ("v{08..10}", "v08 v10", "v8"),
        ("v{0..10..5}{x..z}", "v0x v5y v10z", "v1x v5w"),
        ("{one}/(two/[three", "{one}/(two/[three", "one/two/three"),
        ("*.@(c|h)?(pp)", "x.c x.hpp", "x.cc x.pp"),
        ("+(ab)*(c)", "ab ababcc", "c aba"),
        ("*.(yml|yaml)", "x.yml x.yaml", "x.json"),
        (r"\*\[x\]", "*[x]", "x a[x]"),
        ("src/!(gen)/**", "src/general/x src/app/gen/x", "src/gen/x"),
        ("!(tmp)*", "log atmp", "tmp tmpfile x/y"),
        (
            "**/!(*.spec).ts",
            "x.ts p/x.special.ts",
            "x.spec.ts p/x.spec.ts",
        ),
        (
            "!(**/*.png|site/**)",
            "x.rs p/q/x.rs sites/x",
            "x.png p/x.png site/p/x",
        ),
        ("pkg/!(old/v1)/**", "pkg/new/x", "old/x"),
        ("!(p/q)/r", "p/x/r", "p/q/r"),
        (
            "app/[team-id]/(admin)/*",
            "app/[team-id]/(admin)/x app/t/admin/x",
            "app/team/admin/x",
        ),
        (
            "app/[[...rest]]/**",
            "app/[[...rest]]/page.tsx",
            "app/rest/page.tsx",
        ),
        (
            "pages/[slug].*",
            "pages/[slug].vue pages/s.vue",
            "pages/slug.vue",
        ),
        ("svc/<name>/**", "svc/pay/x", "svc/README.md svc"),
        ("!!x", "x", "y"),
    ];
    for (pattern, matching, others) in table {
        for path in matching.split(' ') {
            assert!(is_match(pattern, path), "{pattern} misses {path}");
        }
        for path in others.split(' ') {
            assert!(!is_match(pattern, path), "{pattern} matches {path}");
        }
    }
}

#[test]
fn any_byte_is_an_ordinary_character() {
    for pattern in ["d/**", "d/*.c", "**/*.c", "d/x?.c", "d/!(y)"] {
        assert!(is_match(pattern, b"d/x\xff.c"), "{pattern}");
        assert!(is_match(pattern, "d/x\n.c"), "{pattern}");
    }
}

#[test]
fn what_is_captured() {
    for (pattern, path, expected) in [
        ("svc/<name>/**", "svc/pay/src/x", "pay"),
        ("svc/<name>/**", "svc/café/x", "café"),
        ("jobs/<name>.py", "jobs/a.b.py", "a.b"),
        ("db/<name>{,_staging}/**", "db/pay_staging/x", "pay"),
        ("?(test_)<name>.py", "test_pay.py", "pay"),
        (
            "**/[s-t]vc/<name>/**/!(*.md)",
            "x/svc/pay/svc/y/z.rs",
            "pay",
        ),
        ("{!(legacy),legacy/v1}/<name>/**", "legacy/v1/pay/x", "pay"),
        ("**/!(vendor)/<name>/BUILD", "vendor/x/pay/BUILD", "pay"),
        ("**/!(vendor)/<name>/**", "vendor/x/pay/a", "pay"),
        ("@(!(ab)?|a)<name>", "abc", "bc"),
        ("!(*.test).<name>", "a.tests.js", "js"),
    ] {
        assert_eq!(value(pattern, path).unwrap(), expected, "{pattern}");
    }
}

#[test]
fn patterns_that_look_into_a_submodule() {
    let looking = "vendor/lib/src/** vendor/*/** vendor/*/src/** vendor/**/*.c **/*.c **/Makefile \
                   **.c */*/x vendor/lib/* vendor/!(x)/a vendor/{lib,x}/[α-ω] !(**/*.md) vendor/<n>/a";
    for pattern in looking.split(' ') {
        assert!(inside(pattern, "vendor/lib"), "{pattern}");
    }
    let others = "vendor/* vendor/lib *.c vendor/libs/** vendor/*/ vendor/!(lib)/** src/**/*.c \
                  !(vendor/**) !(vendor/**/*) vendor/lib/!(?*) vendor/lib/!([a-m]*|[!a-m]*)";
    for pattern in others.split(' ') {
        assert!(!inside(pattern, "vendor/lib"), "{pattern}");
    }
}

#[test]
fn patterns_that_cover_a_submodule() {
    let covers = |text: &str| {
        let pattern = parse(text);
        let ids = PatternSet::new([(0, &pattern)]).covering_submodule(b"vendor/lib");
        !ids.unwrap().is_empty()
    };
    let covering =
        "** **/* **/lib/** vendor/** vendor/*/** vendor/<name>/** vendor/lib/**/?* !(src/**)";
    for pattern in covering.split(' ') {
        assert!(covers(pattern), "{pattern}");
    }
    let others = "vendor/* vendor/lib vendor/*/!(x)/** vendor/lib/* vendor/lib/*/** \
                  vendor/lib/src/** **/*.c !(**/*.md) vendor/lib/**/[!.]*";
    for pattern in others.split(' ') {
        assert!(!covers(pattern), "{pattern}");
    }
}

#[test]
fn a_submodule_has_the_values_that_its_own_path_settles() {
    for (pattern, expected) in [
        ("vendor/<name>/**", Some("lib")),
        ("vendor/<name>/src/**/*.c", Some("lib")),
        ("vendor/l<name>/BUILD", Some("ib")),
        ("vendor/lib/<name>/**", None),
        ("vendor/<name>/<other>/**", None),
        ("**/<name>/BUILD", None),
    ] {
        assert_eq!(
            value(pattern, "vendor/lib/").as_deref(),
            expected,
            "{pattern}"
        );
    }
}

#[test]
fn repeated_groups_do_not_backtrack() {
    assert!(!is_match("+(a|aa)*(*(a))b", "a".repeat(4000)));
    assert!(is_match("+(a|aa)*(*(a))b", "a".repeat(4000) + "b"));
}

#[test]
fn thousands_of_patterns_at_any_depth() {
    let patterns: Vec<Pattern> = (0..2000)
        .map(|n| parse(&format!("**/svc{n}/**/*.ts")))
        .collect();
    let mut set = PatternSet::new((0..).zip(&patterns));
    let mut ids = Vec::new();
    for n in 0..2000 {
        let path = format!("apps/svc{n}/src/main.ts");
        set.matches(path.as_bytes(), &mut ids).unwrap();
        assert_eq!(ids, [n]);
    }
    assert_eq!(set.inside_submodule(b"vendor/lib").unwrap().len(), 2000);
}

#[test]
fn patterns_past_a_limit_are_refused() {
    let nested = "@(".repeat(17) + &")".repeat(17);
    for text in [
        "{1..999999999}",
        &"{a,b}".repeat(13),
        &nested,
        &"x".repeat(4097),
        "@(<name>)",
        "!",
        "",
    ] {
        assert!(Pattern::parse(text, Captures::On).is_err(), "{text}");
    }
}

#[test]
fn traps_name_the_fix() {
    let fix = |text: &str| parse(text).trap().and_then(|trap| trap.help);
    assert_eq!(
        fix("docs/**.md").unwrap(),
        "write 'docs/**/*.md' for every depth"
    );
    assert_eq!(fix("!**.md").unwrap(), "write '!**/*.md' for every depth");
    assert_eq!(fix("/src/**").unwrap(), "write 'src/**'");
    assert_eq!(fix("src/").unwrap(), "write 'src/**'");
    assert_eq!(fix(r"src\app\**").unwrap(), "write 'src/app/**'");
    assert_eq!(fix("*.{c, h}").unwrap(), "write '*.{c,h}'");
    for sound in [
        "**.md",
        "**/**.md",
        "{a/**,b}",
        "!(a/**|b)",
        r"a\[b\]",
        "./a/**",
        "+([0-9])",
    ] {
        assert_eq!(fix(sound), None, "{sound}");
    }
}

fn text_of(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 1..most).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(500))]

    /// Neither the directory index, globset nor the sieve changes an answer.
    #[test]
    fn a_set_agrees_with_the_bare_automaton(
        patterns in prop::collection::vec(
            text_of(&["a", "b", ".", "/", "*", "**", "**/", "**/*.", "?", "{a,b/}", "!(a)", "é", ",", "\\*"], 5), 1..150),
        path in text_of(&["a", "b", ".", "a/", "b/", "é", ",", "*"], 5),
    ) {
        let patterns: Vec<Pattern> = patterns.iter().filter_map(|text| Pattern::parse(text, Captures::Off).ok()).collect();
        let forms: Vec<(u32, &[Part])> =
            (0..).zip(&patterns).flat_map(|(id, pattern)| pattern.forms.iter().map(move |form| (id, &form[..]))).collect();
        let mut automaton = Automaton::new();
        let start = automaton.start(&forms);
        let end = automaton.read(start, path.as_bytes()).ok().unwrap();
        let mut expected = automaton.matched(end).to_vec();
        expected.dedup();
        let mut actual = Vec::new();
        PatternSet::new((0..).zip(&patterns)).matches(path.as_bytes(), &mut actual).unwrap();
        prop_assert_eq!(actual, expected);
    }
}
