//! A pattern matches no tracked file, or names no package.

use bstr::ByteSlice;

use super::Subject;
use crate::text::problem::Problem;
use crate::tree::TreeEntry;

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for entry in subject.patterns() {
        // `pattern-trap` has more to say about a trap.
        if !subject.live_patterns.contains(&entry.id) && entry.pattern.trap().is_none() {
            let body = entry.pattern.body();
            let problem = entry
                .place
                .problem(format!("`{body}` matches no tracked file"));
            problems.push(problem.help(likely_fix(body, subject.tracked.matches.subjects)));
        }
    }
    if let Some(packages) = subject.tracked.matches.packages {
        problems.extend(packages.dead_patterns(&subject.config.packages));
    }
    problems
}

fn likely_fix(pattern: &str, files: &[TreeEntry]) -> String {
    if is_directory(pattern, files) {
        format!("it names a directory; write '{pattern}/**' for the files in it")
    } else if pattern.starts_with('*') && !pattern.contains('/') {
        format!(
            "`*` does not cross directories; write '**/{pattern}' for every depth, or remove it"
        )
    } else {
        "if the files were moved or renamed, follow them; if they are gone, remove it".to_owned()
    }
}

fn is_directory(path: &str, sorted_files: &[TreeEntry]) -> bool {
    let prefix = format!("{path}/");
    let first_inside = sorted_files.partition_point(|file| file.path < prefix.as_str());
    sorted_files
        .get(first_inside)
        .is_some_and(|file| file.path.starts_with_str(&prefix))
}
