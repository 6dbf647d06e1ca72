//! From a name such as `main`, `v1.2` or `<sha>~1` to a commit.

use git2::{ObjectFormat, Oid};

use super::{Error, Repository, Result};

/// An id written out in full.
pub fn full_id(text: &str) -> Option<Oid> {
    let format = match text.len() {
        40 => ObjectFormat::Sha1,
        64 => ObjectFormat::Sha256,
        _ => return None,
    };
    Oid::from_str_ext(text, format).ok()
}

impl Repository {
    /// `head` stands for `HEAD` when there is no checkout.
    pub fn resolve(&self, revision: &str, head: Oid) -> Result<Oid> {
        let unknown =
            || Error::Unavailable(format!("`{revision}` is not a branch, a tag or a commit"));
        let (name, steps) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let mut id = match name {
            "HEAD" => self
                .checkout
                .as_ref()
                .and_then(|checkout| checkout.resolve("HEAD"))
                .unwrap_or(head),
            _ => full_id(name).map_or_else(|| self.find_ref(name)?.ok_or_else(unknown), Ok)?,
        };
        for (at, step) in steps.match_indices(['~', '^']) {
            let number = match steps[at + 1..].split(['~', '^']).next().unwrap_or_default() {
                "" => 1,
                "{}" | "{commit}" => 0,
                digits => digits.parse::<usize>().map_err(|_| unknown())?,
            };
            let (times, parent) = if step == "~" {
                (number, 0)
            } else {
                (number.min(1), number.saturating_sub(1))
            };
            for _ in 0..times {
                id = *self.commit(id)?.parents.get(parent).ok_or_else(unknown)?;
            }
        }
        Ok(id)
    }

    /// The server is asked first: a checkout's copy of a branch can be left over from an earlier job.
    fn find_ref(&self, name: &str) -> Result<Option<Oid>> {
        let branch = name
            .strip_prefix("refs/remotes/")
            .unwrap_or(name)
            .strip_prefix("origin/")
            .unwrap_or(name);
        let branch = branch.strip_prefix("refs/heads/").unwrap_or(branch);
        let mut names = vec![format!("refs/heads/{branch}")];
        names.push(if name.starts_with("refs/") {
            name.to_owned()
        } else {
            format!("refs/tags/{name}")
        });
        let is_sendable = name.len() <= 1024 && !name.contains(char::is_control);
        let remote = self.remote.as_ref().filter(|_| is_sendable);
        let on_server = remote.map_or(Ok(None), |remote| {
            remote.find_ref(self.store.format, &names)
        });
        let on_disk = || {
            let checkout = self.checkout.as_ref()?;
            let id = checkout
                .resolve(&format!("refs/remotes/origin/{branch}"))
                .or_else(|| checkout.resolve(name))?;
            Some(self.store.commit(id).ok()?.id)
        };
        match on_server {
            Ok(Some(id)) => Ok(Some(id)),
            other => on_disk().map_or_else(|| Ok(other?), |id| Ok(Some(id))),
        }
    }
}
