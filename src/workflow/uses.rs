//! What the `uses` of a job or a step names.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Uses {
    /// `./path`: a workflow of this repository, or an action in the job's workspace.
    Workspace(String),
    /// `$/path`: a workflow or an action of this repository, wherever that is checked out.
    Repository(String),
    /// `owner/name/path` or `docker://image`, in lower case and without its version.
    Remote(String),
}

impl Uses {
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        if let Some(path) = text.strip_prefix("$/") {
            Self::Repository(normalized(path))
        } else if text.starts_with("./") || text.starts_with(".\\") {
            Self::Workspace(normalized(text))
        } else {
            let name = text.split_once('@').map_or(text, |(name, _version)| name);
            Self::Remote(name.trim_end_matches('/').to_lowercase())
        }
    }

    /// The path or the name.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Workspace(text) | Self::Repository(text) | Self::Remote(text) => text,
        }
    }
}

/// A relative path as git spells it. The root is empty.
pub fn normalized(path: &str) -> String {
    let mut segments = Vec::new();
    for segment in path.trim().split(['/', '\\']) {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|&last| last != "..") => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

/// The rest of `path`, if it is `directory` or lies in it.
pub fn relative_to<'p>(path: &'p [u8], directory: &[u8]) -> Option<&'p [u8]> {
    match path.strip_prefix(directory)? {
        [] => Some(&[]),
        [b'/', rest @ ..] => Some(rest),
        _ => None,
    }
}
