//! Runs a tool's command line on files in the shadow, and reads what it prints.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;

use super::find::Setup;
use super::{Duty, Problem, TextFile, ToolKind, Verdict, broken, too_slow};
use crate::Result;
use crate::runner::launch::Launch;
use crate::runner::shadow::Replica;
use crate::sandbox::Confined;

/// Sends a command's standard output to the file that is named first, as the sandbox keeps only its tail.
const REDIRECT: &str = r#"exec "$@" >"$0""#;
const MYPY_FLAGS: &str = "-m mypy --no-sqlite-cache --show-column-numbers --show-error-end --show-error-codes \
    --hide-error-context --no-pretty --no-color-output --no-error-summary";
/// In a folder of several configs, those that take in the tests, the likeliest first.
const TSCONFIGS: [&str; 5] =
    ["tsconfig.test.json", "tsconfig.spec.json", "tsconfig.vitest.json", "tsconfig.app.json", "tsconfig.json"];

pub struct Run {
    process: Confined,
    launch: Launch,
    paths: Vec<Utf8PathBuf>,
}

impl Run {
    pub fn start(replica: &Arc<Replica>, setup: &Setup, files: &[TextFile]) -> Result<Self> {
        files.iter().try_for_each(|file| replica.write(&file.path, &file.text))?;
        let launch = Launch::new(replica)?;
        let paths = files.iter().map(|file| file.path.clone()).collect_vec();
        let shell = ["-c".into(), REDIRECT.into(), launch.report().into()];
        let args = shell.into_iter().chain(command(replica, setup, &paths)).collect();
        Ok(Self { process: launch.spawn_tool("/bin/sh".into(), args, &setup.folder)?, launch, paths })
    }

    pub fn finish(&mut self, setup: &Setup, deadline: Instant) -> Result<Vec<Verdict>> {
        let status = self.process.wait(deadline.saturating_duration_since(Instant::now()))?.ok_or_else(too_slow)?;
        let printed = read_plain(&self.launch.report());
        let found = problems(setup.kind, &printed);
        let has_judged = !found.is_empty() && (status.code() == Some(1) || setup.kind == ToolKind::Tsc);
        if !status.success() && !has_judged {
            return Err(broken(&self.launch, &format!("{}\n{printed}", self.process.output())));
        }
        let name = |path: &str| Utf8Path::new(path).file_name().unwrap_or_default().to_owned();
        let mut by_name: HashMap<_, _> = found.into_iter().into_group_map_by(|(path, _)| name(path));
        let verdict = |path: &Utf8PathBuf| {
            let own = by_name.remove(&name(path.as_str())).unwrap_or_default().into_iter();
            let own = own.filter(|(named, _)| path.ends_with(named) || Utf8Path::new(named).ends_with(path));
            let text = read_plain(&self.launch.replica.root.join(path));
            Verdict { text, problems: own.map(|(_, problem)| problem).collect() }
        };
        let verdicts = self.paths.iter().map(verdict).collect();
        // tsc checks the whole project, and with it whatever earlier runs have left.
        let mut drafts = self.paths.iter().filter(|path| !self.launch.replica.project.layout.root.join(path).exists());
        if setup.kind.duty() == Duty::Types {
            drafts.try_for_each(|path| self.launch.replica.write(path, ""))?;
        }
        Ok(verdicts)
    }
}

fn command(replica: &Replica, setup: &Setup, paths: &[Utf8PathBuf]) -> Vec<String> {
    let (node, entry) = (&replica.project.toolchain.interpreter, &setup.entry);
    let (program, flags) = match setup.kind {
        ToolKind::Black => (vec![entry.clone()], "-m black --quiet --workers 1"),
        ToolKind::RuffFormat => (vec![entry.clone()], "format --no-cache --force-exclude"),
        ToolKind::Ruff => (
            vec![entry.clone()],
            "check --no-cache --force-exclude --fix --no-unsafe-fixes --no-fix-only --output-format=github",
        ),
        ToolKind::Mypy => (vec![entry.clone()], MYPY_FLAGS),
        ToolKind::Biome => (
            vec![node.clone(), entry.join("bin/biome")],
            "check --write --reporter=github --max-diagnostics=none --no-errors-on-unmatched",
        ),
        _ => (vec![node.clone(), entry.join("bin/tsc")], "--noEmit --pretty false --project"),
    };
    let beside = |name: &&str| setup.configs.iter().find(|config| **config == setup.folder.join(name));
    let targets = match setup.kind {
        ToolKind::Tsc => vec![TSCONFIGS.iter().find_map(beside).unwrap_or(&setup.configs[0])],
        _ => paths.iter().collect(),
    };
    let cache = (setup.kind == ToolKind::Mypy).then(|| format!("--cache-dir={}/mypy", replica.cache));
    // A relative path is the same in each shadow, so mypy's cache holds.
    let targets = targets.into_iter().map(|path| {
        path.strip_prefix(&setup.folder).map_or_else(|_| replica.root.join(path).into(), |path| format!("./{path}"))
    });
    program.into_iter().map(String::from).chain(flags.split(' ').map(Into::into)).chain(cache).chain(targets).collect()
}

/// Never through a link, which a tool's plugin could have aimed at a file that it may not read.
fn read_plain(path: &Utf8Path) -> String {
    let is_plain = path.canonicalize_utf8().is_ok_and(|real| real == path && real.is_file());
    std::fs::read_to_string(path).ok().filter(|_| is_plain).unwrap_or_default()
}

/// Each with the path that the tool gave.
fn problems(kind: ToolKind, printed: &str) -> Vec<(String, Problem)> {
    let read = match kind {
        ToolKind::Mypy => mypy_line,
        ToolKind::Tsc => tsc_line,
        _ => github_line,
    };
    printed.lines().filter_map(read).map(|(path, problem)| (path.trim_start_matches("./").into(), problem)).collect()
}

/// `a.py:1:5:1:9: error: Message  [rule]`, whose end is its last character.
fn mypy_line(line: &str) -> Option<(String, Problem)> {
    let (place, said) = line.split_once(": error: ")?;
    let (message, rule) = said.strip_suffix(']').and_then(|said| said.rsplit_once("  [")).unwrap_or((said, "misc"));
    let mut parts = place.split(':');
    let path = parts.next()?.into();
    let (start, end) = match parts.filter_map(|part| part.parse().ok()).collect_vec()[..] {
        [line, column, last_line, last] => ((line, column), (last_line, last + 1)),
        [line, ..] => ((line, 1), (line, 1)),
        [] => return None,
    };
    Some((path, Problem { rule: rule.into(), message: message.into(), start, end }))
}

/// `a.ts(1,5): error TS2345: Message`.
fn tsc_line(line: &str) -> Option<(String, Problem)> {
    let (place, said) = line.split_once("): error ")?;
    let ((path, place), (rule, message)) = (place.rsplit_once('(')?, said.split_once(": ")?);
    let start = place.split(',').filter_map(|number| number.parse().ok()).collect_tuple()?;
    Some((path.into(), Problem { rule: rule.into(), message: message.into(), start, end: start }))
}

/// `::error title=rule,file=a.ts,line=1,col=5,endLine=1,endColumn=9::Message`, the one format that Ruff and Biome share.
fn github_line(line: &str) -> Option<(String, Problem)> {
    let (fields, message) = line.strip_prefix("::error ")?.split_once("::")?;
    let fields: HashMap<_, _> = fields.split(',').filter_map(|field| field.split_once('=')).collect();
    let number = |name| fields.get(name).and_then(|number| number.parse().ok()).unwrap_or(1);
    let rule = fields.get("title")?.trim_end_matches(')').rsplit(['(', '/']).next()?;
    let message = message.split_once(&format!(" {rule} ")).map_or(message, |(_, said)| said);
    let (start, end) = ((number("line"), number("col")), (number("endLine"), number("endColumn")));
    let message = message.split("%0A").next().unwrap_or_default().into();
    let path = fields.get("file")?.replace("%2C", ",").replace("%3A", ":").replace("%25", "%");
    Some((path, Problem { rule: rule.into(), message, start, end }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tools_lines_are_read() {
        let ruff = "::error title=Ruff (F841),file=t/a b,line=2,col=5,endLine=2,endColumn=9::t/a b:2:5: F841 Bad";
        let biome = "::error title=lint/style/useConst,file=t/a b,line=2,endLine=2,col=5,endColumn=9::Bad";
        for (kind, printed, rule, end) in [
            (ToolKind::Mypy, "t/a b:2:5:2:8: error: Bad  [arg-type]\nt/a b:2:5:2:8: note: See", "arg-type", 9),
            (ToolKind::Tsc, "t/a b(2,5): error TS2345: Bad\n  Because", "TS2345", 5),
            (ToolKind::Ruff, ruff, "F841", 9),
            (ToolKind::Biome, biome, "useConst", 9),
        ] {
            let problem = Problem { rule: rule.into(), message: "Bad".into(), start: (2, 5), end: (2, end) };
            assert_eq!(problems(kind, printed), [("t/a b".into(), problem)]);
        }
    }
}
