use std::{
    ffi::OsStr,
    fs,
    io::Write,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::Arc,
};

use tempfile::TempDir;

pub const ZERO: &str = "0000000000000000000000000000000000000000";

/// Git, with none of the user's settings.
pub fn git_command(directory: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .current_dir(directory)
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_CONFIG_NOSYSTEM", "1");
    command.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "gc.auto=0",
        "-c",
        "maintenance.auto=false",
    ]);
    command
}

#[derive(Clone)]
pub struct Repo {
    pub path: PathBuf,
    /// Holds `org/repo`, so that a server can serve it.
    pub home: Arc<TempDir>,
}

impl Repo {
    pub fn new() -> Self {
        Self::init(&[])
    }

    pub fn init(options: &[&str]) -> Self {
        let home = Arc::new(TempDir::new().unwrap());
        let repo = Self {
            path: home.path().join("org/repo"),
            home,
        };
        fs::create_dir_all(&repo.path).unwrap();
        repo.git(&[&["init", "-q", "-b", "main", "--template="], options].concat());
        repo.git(&["config", "uploadpack.allowFilter", "true"]);
        repo
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let repo = Self::new();
        repo.commit(files);
        repo
    }

    pub fn git(&self, args: &[&str]) -> String {
        self.git_with_input(args, b"")
    }

    pub fn git_with_input(&self, args: &[&str], input: &[u8]) -> String {
        let mut command = git_command(&self.path);
        let mut child = command
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success(),
            "git {args:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    pub fn id(&self, revision: &str) -> String {
        self.git(&["rev-parse", revision])
    }

    pub fn write(&self, path: impl AsRef<[u8]>, contents: impl AsRef<[u8]>) {
        let path = self.path.join(OsStr::from_bytes(path.as_ref()));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path.join(path)).unwrap()
    }

    /// Commits these files and whatever else has changed.
    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        files
            .iter()
            .for_each(|(path, contents)| self.write(path, contents));
        self.git(&["add", "-A"]);
        self.commit_index()
    }

    pub fn commit_index(&self) -> String {
        self.git(&["commit", "-q", "--allow-empty", "-m", "change"]);
        self.id("HEAD")
    }

    /// Commits a change to each of these files.
    pub fn touch(&self, paths: &[&str]) -> String {
        let contents = self.id("HEAD");
        self.commit(
            &paths
                .iter()
                .map(|&path| (path, contents.as_str()))
                .collect::<Vec<_>>(),
        )
    }

    pub fn branch(&self, name: &str, from: &str) {
        self.git(&["checkout", "-q", "-B", name, from]);
    }

    /// Merges `head` into `main` as GitHub does for a pull request, and leaves `main` checked out.
    pub fn test_merge(&self, head: &str) -> String {
        let tree = self.git(&["merge-tree", "--write-tree", "main", head]);
        let merge = self.git(&[
            "commit-tree",
            &tree,
            "-p",
            "main",
            "-p",
            head,
            "-m",
            "merge",
        ]);
        self.git(&["update-ref", "refs/pull/1/merge", &merge]);
        self.git(&["checkout", "-q", "main"]);
        merge
    }

    /// An empty directory.
    pub fn no_checkout(&self) -> Self {
        Self {
            path: TempDir::new_in(self.home.path()).unwrap().keep(),
            home: Arc::clone(&self.home),
        }
    }

    /// What actions/checkout makes by default.
    pub fn checkout(&self, commit: &str) -> Self {
        self.checkout_with(commit, &["--depth=1"])
    }

    pub fn checkout_with(&self, commit: &str, fetch_options: &[&str]) -> Self {
        let checkout = self.fetched(commit, fetch_options);
        checkout.git(&["checkout", "-q", "--detach", commit]);
        checkout
    }

    pub fn fetched(&self, commit: &str, fetch_options: &[&str]) -> Self {
        let checkout = self.no_checkout();
        let format = if commit.len() == 64 {
            "--object-format=sha256"
        } else {
            "--object-format=sha1"
        };
        checkout.git(&["init", "-q", "--template=", format]);
        checkout.git(&[
            "remote",
            "add",
            "origin",
            &format!("file://{}", self.path.display()),
        ]);
        checkout.git(
            &[
                &["fetch", "-q", "--no-tags"],
                fetch_options,
                &["origin", commit],
            ]
            .concat(),
        );
        checkout
    }

    /// What `fetch-depth: 0` makes.
    pub fn full_checkout(&self, commit: &str) -> Self {
        let checkout = self.checkout_with(commit, &[]);
        checkout.git(&["fetch", "-q", "--tags", "origin"]);
        checkout
    }
}
