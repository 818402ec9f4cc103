//! Asks git which lines have changed since a revision, be they committed, staged, unstaged or in a new file.

use std::collections::{HashMap, HashSet};
use std::process::{Command, Stdio};

use camino::Utf8Path;
use itertools::Itertools;
use precedent_corpus::syntax::Syntax;
use precedent_corpus::workspace::File;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Lines, LinesByFile};
use crate::{Error, Result};

pub fn since(root: &Utf8Path, revision: &str, files: &[&File]) -> Result<LinesByFile> {
    let base = base(root, revision)?;
    let listed = |args: &[&str]| {
        git(root, args)?.ok_or_else(|| Error::Environment(format!("`git {}` failed in {root}", args.join(" "))))
    };
    let differing = listed(&["diff", "--name-status", "-z", "--relative", "--find-renames", &base, "--"])?;
    let (former_paths, at_base) = (former_paths(&differing), listed(&["ls-tree", "-r", "-z", "--name-only", &base])?);
    let at_base: HashSet<_> = at_base.split('\0').collect();
    let mut changed = LinesByFile::new();
    for File { path, .. } in files {
        let old = match former_paths.get(path.as_str()) {
            Some(former) => git(root, &["cat-file", "blob", &format!("{base}:./{former}")])?.unwrap_or_default(),
            None if at_base.contains(path.as_str()) => continue,
            None => String::new(),
        };
        // A file that cannot be read is aimed at, so that the plan reports it.
        let lines = Syntax::read(root, path).map_or([1].into(), |new| changed_lines(&old, &new.text));
        changed.insert(path.clone(), lines);
    }
    Ok(changed)
}

/// Where the revision and `HEAD` part, so that what happened on another branch since is no change here.
fn base(root: &Utf8Path, revision: &str) -> Result<String> {
    if git(root, &["rev-parse", "--git-dir"])?.is_none() {
        return Err(Error::Input(format!("--since needs a git repository, and git finds none at {root}; use --lines")));
    }
    let commit = git(root, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])?;
    let commit = commit.ok_or_else(|| {
        Error::Input(format!("git knows no commit {revision:?}; name a branch, a tag or a commit, or fetch it first"))
    })?;
    Ok(git(root, &["merge-base", commit.trim(), "HEAD"])?.unwrap_or(commit).trim().into())
}

/// What git printed, unless it failed.
fn git(root: &Utf8Path, args: &[&str]) -> Result<Option<String>> {
    let mut command = Command::new("git");
    command.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).args(args).current_dir(root);
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(|error| Error::Environment(format!("--since needs git ({error}); install it")))?;
    Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned()))
}

/// Each path of a `--name-status -z` list, with the one that its file had before.
fn former_paths(list: &str) -> HashMap<&str, &str> {
    let mut fields = list.split('\0');
    let entry = || {
        let (status, former) = (fields.next()?, fields.next()?);
        Some((if status.starts_with(['R', 'C']) { fields.next()? } else { former }, former))
    };
    std::iter::from_fn(entry).collect()
}

/// Line ends and trailing blanks are no change. Code that was taken out of a block marks the line that followed it.
fn changed_lines(old: &str, new: &str) -> Lines {
    let [old, new] =
        [old, new].map(|text| text.trim_start_matches('\u{feff}').lines().map(str::trim_end).collect_vec());
    let mut lines = Lines::new();
    for (tag, before, after) in capture_diff_slices(Algorithm::Myers, &old, &new).iter().map(|op| op.as_tag_tuple()) {
        let is_inner_code =
            |line: &&str| line.starts_with([' ', '\t']) && !line.trim_start().starts_with(['#', '/', '*']);
        match tag {
            DiffTag::Insert | DiffTag::Replace => lines.extend(after.map(|at| at as u32 + 1)),
            DiffTag::Delete if old[before].iter().find(|line| !line.is_empty()).is_some_and(is_inner_code) => {
                lines.insert(after.start as u32 + 1);
            }
            DiffTag::Delete | DiffTag::Equal => {}
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_of_content_counts() {
        let old = "def f(n):\n    check(n)\n    return n\n\ndef g():\n    return 1\n";
        assert_eq!(changed_lines(old, &format!("\u{feff}{}", old.replace('\n', " \r\n"))), Lines::new());
        assert_eq!(changed_lines(old, &old.replace("return 1", "return 2")), [6].into());
        assert_eq!(changed_lines(old, &old.replace("    check(n)\n", "")), [2].into());
        assert_eq!(changed_lines(old, "def g():\n    return 1\n"), Lines::new());
    }

    #[test]
    fn a_renamed_file_is_compared_with_its_former_self() {
        assert_eq!(former_paths("M\0a.py\0R097\0old b.py\0b.py\0"), [("a.py", "a.py"), ("b.py", "old b.py")].into());
    }
}
