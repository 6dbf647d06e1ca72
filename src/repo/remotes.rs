//! What a checkout knows of its remotes.

use git2::Oid;

use super::Checkout;

/// Where a remote is.
#[derive(Debug, PartialEq, Eq)]
pub struct Address {
    /// Empty for a path on this machine.
    pub host: String,
    /// `owner/name`.
    pub repository: String,
}

impl Address {
    /// Reads `https://host/owner/name`, `git@host:owner/name.git` and their like.
    pub fn parse(url: &str) -> Option<Self> {
        let (authority, path) = match url.split_once("://") {
            Some((_, rest)) => rest.split_once('/')?,
            None => url.split_once(':').unwrap_or(("", url)),
        };
        let host_and_port = authority.rsplit('@').next()?;
        let path = path.trim_end_matches('/');
        let mut names = path.strip_suffix(".git").unwrap_or(path).rsplit('/');
        let (name, owner) = (names.next()?, names.next()?);
        Some(Self {
            host: host_and_port.split(':').next()?.to_lowercase(),
            repository: format!("{owner}/{name}"),
        })
    }
}

impl Checkout {
    pub fn address(&self, remote: &str) -> Option<Address> {
        Address::parse(&self.setting(&format!("remote.{remote}.url"))?)
    }

    /// Where it was cloned from, whatever that remote is called.
    pub fn origin(&self) -> Option<Address> {
        let remotes = self.git.remotes().ok()?;
        let first = || self.address(std::str::from_utf8(remotes.iter_bytes().next()?).ok()?);
        self.address("origin").or_else(first)
    }

    /// The ref that a name such as `main@{u}` or `heads/main` stands for here.
    pub fn full_name(&self, name: &str) -> Option<String> {
        let (_, reference) = self.git.revparse_ext(name).ok()?;
        String::from_utf8(reference?.name_bytes().to_vec()).ok()
    }

    /// The tip that a push of this branch would move. None if no remote is known to have the branch.
    pub fn pushed_tip(&self, branch: &str) -> Option<Oid> {
        // A branch made from `origin/main` tracks that, and is pushed under its own name.
        let is_own = self
            .setting(&format!("branch.{branch}.merge"))
            .is_some_and(|merge| merge == format!("refs/heads/{branch}"));
        let upstream = is_own
            .then(|| self.resolve(&format!("{branch}@{{upstream}}")))
            .flatten();
        upstream.or_else(|| self.resolve(&format!("refs/remotes/origin/{branch}")))
    }

    fn setting(&self, name: &str) -> Option<String> {
        self.git.config().ok()?.get_string(name).ok()
    }
}

#[test]
fn addresses() {
    let address = |host: &str| {
        Some(Address {
            host: host.to_owned(),
            repository: "org/repo".to_owned(),
        })
    };
    for url in [
        "https://Example.com/org/repo",
        "https://user@example.com:8443/prefix/org/repo.git/",
        "ssh://git@example.com/org/repo.git",
        "git@example.com:org/repo.git",
    ] {
        assert_eq!(Address::parse(url), address("example.com"), "{url}");
    }
    assert_eq!(Address::parse("file:///srv/org/repo"), address(""));
    assert_eq!(Address::parse("/srv/org/repo"), address(""));
    assert_eq!(Address::parse("repo"), None);
}
