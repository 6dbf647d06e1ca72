//! The repository as a step sees it: perhaps a checkout, and always a server.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
    sync::Arc,
};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::environment::Environment;
use super::event::Event;
use super::inputs::Inputs;
use crate::files;
use crate::http::Http;
use crate::repo::{Checkout, Oid, Remote, Repository, relative_name};
use crate::text::problem::{Problem, Source};

pub struct Workspace {
    pub environment: Environment,
    pub inputs: Inputs,
    pub event: Event,
    pub repository: Repository,
    /// What relative paths in the inputs start from.
    pub directory: PathBuf,
    pub(super) http: Rc<Http>,
    pub(super) authorization: Option<String>,
}

impl Workspace {
    pub fn open(environment: Environment, inputs: Inputs) -> Result<Self> {
        let event = Event::read(&environment)?;
        let top = environment.workspace()?;
        let directory = inputs.directory(&top);
        let checkout = Checkout::in_workspace(&directory, &top).ok().flatten();

        let http = Rc::new(Http::new(
            std::env::var_os("SSL_CERT_FILE")
                .filter(|path| !path.is_empty())
                .map(PathBuf::from),
        ));
        let server = environment
            .get("server_url")
            .map(|server| server.trim_end_matches('/'));
        let authorization = match inputs.token.get() {
            Some(token) => Some(format!(
                "Basic {}",
                BASE64_STANDARD.encode(format!("x-access-token:{token}"))
            )),
            None => checkout
                .as_ref()
                .zip(server)
                .and_then(|(checkout, server)| checkout.stored_authorization(server)),
        };
        let url = server
            .zip(environment.get("repository"))
            .map(|(server, repository)| {
                // `ref` names something in the checkout, which may be of another repository on the same server.
                let names_checkout = inputs.head.get().is_some() && event.pull_request().is_none();
                let origin = checkout
                    .as_ref()
                    .filter(|_| names_checkout)
                    .and_then(Checkout::origin_url);
                origin
                    .filter(|url| url.starts_with(&format!("{server}/")))
                    .unwrap_or(format!("{server}/{repository}"))
            });
        let remote = url.map(|url| Remote::new(Rc::clone(&http), url, authorization.clone()));
        let mut repository = Repository::new(checkout, remote, Some(event.sha))?;
        if let Some(depth) = inputs
            .initial_fetch_depth
            .get()
            .and_then(|depth| depth.parse::<u16>().ok())
        {
            repository.initial_depth = depth.max(1).into();
        }
        Ok(Self {
            environment,
            inputs,
            event,
            repository,
            directory,
            http,
            authorization,
        })
    }

    /// The commit that the workflow runs from.
    pub fn own_commit(&self) -> Oid {
        match self.event.pull_request() {
            // The server drops a test merge once there is a newer one.
            Some(pull)
                if !pull.is_target
                    && self.repository.commit_with_parents(self.event.sha).is_err() =>
            {
                pull.head
            }
            _ => self.event.sha,
        }
    }

    /// How git names the file at this path from the inputs. With no checkout, the repository would start here.
    fn path_in_repository(&self, path: &str) -> Option<String> {
        let root = self
            .repository
            .checkout
            .as_ref()
            .and_then(Checkout::root)
            .filter(|root| self.directory.starts_with(root));
        relative_name(&self.directory.join(path), root.unwrap_or(&self.directory))
    }

    /// How git names the file that this path from the inputs leads to on disk.
    pub fn link_target(&self, path: &str) -> Option<String> {
        self.repository
            .checkout
            .as_ref()?
            .link_target(&self.directory.join(path))
    }

    /// Reads a file from the disk, or from the commit when it is not there. Under `pull_request_target` the
    /// disk may hold the pull request's own files, so only the trusted commit counts.
    pub fn read(&self, path: &str) -> Result<Arc<Source>> {
        let (on_disk, in_repository) = (self.directory.join(path), self.path_in_repository(path));
        let name = in_repository.as_deref().unwrap_or(path);
        let is_untrusted = self.event.pull_request().is_some_and(|pull| pull.is_target)
            && (Path::new(path).is_relative()
                || in_repository.is_some()
                || self.link_target(path).is_some());
        if on_disk.exists() && !is_untrusted {
            return files::source_from(name, files::open(&on_disk)?);
        }
        let commit = self.own_commit();
        let found = self
            .repository
            .read_files(commit, &Vec::from_iter(in_repository.as_deref()));
        match found
            .with_context(|| format!("cannot read {name} from commit {commit}"))?
            .pop()
            .flatten()
        {
            Some(bytes) => files::source_from(name, &bytes[..]),
            None => {
                let place = if is_untrusted {
                    "the trusted commit"
                } else {
                    "the workspace, nor in commit"
                };
                let problem = Problem::new(format!("{name} is not in {place} {commit}"));
                Err(problem
                    .help("commit it, or correct the path; `ci-router init` writes a first config")
                    .into())
            }
        }
    }
}
