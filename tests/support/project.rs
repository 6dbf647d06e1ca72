pub fn project_file(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The fenced blocks of one language in one of the project's pages.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = project_file(page);
    let fenced = text.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .map(str::to_owned)
        .collect()
}

/// Runs a step of `.github/release.sh` in this clone of `<server>/org/ci-router`. An error is what it printed.
pub fn release_step(
    clone: &super::Repo,
    server: &str,
    version: &str,
    arguments: &[&str],
) -> Result<(), String> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/.github/release.sh");
    let output = std::process::Command::new(script)
        .current_dir(&clone.path)
        .envs([
            ("VERSION", version),
            ("GITHUB_SERVER_URL", server),
            ("GITHUB_REPOSITORY", "org/ci-router"),
            ("GITHUB_REF", "refs/heads/main"),
            ("DEFAULT_BRANCH", "main"),
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("ENGINE", "podman"),
            ("ARCH", "amd64"),
        ])
        .args(arguments)
        .output()
        .unwrap();
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8(output.stderr).unwrap())
    }
}
