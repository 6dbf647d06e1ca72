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
        matching
            .split(' ')
            .for_each(|path| assert!(is_match(pattern, path), "{pattern} misses {path}"));
        others
            .split(' ')
            .for_each(|path| assert!(!is_match(pattern, path), "{pattern} matches {path}"));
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
fn captures_take_the_shortest_value() {
    let value = |pattern: &str, path: &str| parse(pattern).captured(path).unwrap().remove(0).1;
    assert_eq!(value("svc/<name>/**", "svc/pay/src/x"), "pay");
    assert_eq!(value("jobs/<name>.py", "jobs/a.b.py"), "a.b");
    assert_eq!(value("db/<name>{,_staging}/**", "db/pay_staging/x"), "pay");
    assert_eq!(
        value("**/[s-t]vc/<name>/**/!(*.md)", "x/svc/pay/svc/y/z.rs"),
        "pay"
    );
}

#[test]
fn repeated_groups_do_not_backtrack() {
    assert!(!is_match("+(a|aa)*(*(a))b", "a".repeat(4000)));
    assert!(is_match("+(a|aa)*(*(a))b", "a".repeat(4000) + "b"));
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
    #![proptest_config(seeded(2000))]

    /// Neither the directory index nor globset changes an answer.
    #[test]
    fn a_set_agrees_with_the_bare_automaton(
        patterns in prop::collection::vec(
            text_of(&["a", "b", ".", "/", "*", "**", "**/", "**/*.", "?", "{a,b/}", "!(a)", "é", ",", "\\*"], 5), 1..6),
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

    /// The regular expression that reads captures is a second, independent matcher.
    #[test]
    fn the_automaton_agrees_with_a_regular_expression(
        tail in text_of(&["a", "b", "/", "*", "**", "?", "[ab]", "+(a|ab)", "*(b|a/)", "?(a)", "@(*b|?)", "{a,}"], 6),
        path in text_of(&["a", "b", "ab", "a/b"], 5),
    ) {
        let (pattern, path) = (format!("<x>/{tail}"), format!("x/{path}"));
        prop_assert_eq!(is_match(&pattern, &path), parse(&pattern).captured(&path).is_some());
    }
}
