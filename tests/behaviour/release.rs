//! The steps of a release that need neither a registry nor GitHub.

use crate::*;

fn release(clone: &Repo, version: &str, arguments: &[&str]) -> Result<(), String> {
    let output =
        std::process::Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.github/release.sh"))
            .current_dir(&clone.path)
            .envs([
                ("VERSION", version),
                ("GITHUB_REF", "refs/heads/main"),
                ("DEFAULT_BRANCH", "main"),
                ("GIT_CONFIG_GLOBAL", "/dev/null"),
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

#[test]
fn the_tag_pins_the_image_the_branch_does_not_and_the_major_tag_moves_last() {
    let files = ["action.yml", "Cargo.toml", "CHANGELOG.md"].map(|name| (name, project_file(name)));
    let origin = Repo::with(&files.each_ref().map(|(name, text)| (*name, text.as_str())));
    let (version, major) = (
        env!("CARGO_PKG_VERSION"),
        concat!("v", env!("CARGO_PKG_VERSION_MAJOR")),
    );
    origin.git(&["tag", major]);
    let clone = origin.full_checkout(&origin.id("main"));
    let image = format!("example.com/owner/name@sha256:{}", "a".repeat(64));

    assert!(
        release(&clone, "1.0", &["verify"])
            .unwrap_err()
            .contains("must look like")
    );
    assert!(
        release(&clone, "9.9.9", &["verify"])
            .unwrap_err()
            .contains("Cargo.toml has another version")
    );
    assert!(
        release(&clone, version, &["tag", "example.com/owner/name:1"])
            .unwrap_err()
            .contains("digest")
    );
    release(&clone, version, &["verify"]).unwrap();
    release(&clone, version, &["tag", &image]).unwrap();
    assert!(
        origin
            .git(&["show", &format!("v{version}:action.yml")])
            .contains(&format!("\n  image: docker://{image}\n"))
    );
    assert_eq!(
        [origin.id(major), origin.id(&format!("v{version}~"))],
        [origin.id("main"), origin.id("main")]
    );

    clone.write("dist/a.tar.gz", "");
    release(&clone, version, &["assets"]).unwrap();
    assert!(
        clone.read("dist/SHA256SUMS").starts_with("e3b0c44298fc")
            && !clone.read("dist/notes.md").trim().is_empty()
    );
    release(&clone, version, &["move-major"]).unwrap();
    assert_eq!(origin.id(major), origin.id(&format!("v{version}")));
    assert!(
        release(&clone, version, &["verify"])
            .unwrap_err()
            .contains("already released")
    );
}
