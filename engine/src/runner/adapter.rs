//! What differs between the runners: the probe's harness, and the flags that run one file alone.

use camino::Utf8Path;
use precedent_corpus::workspace::Framework;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Probe,
    Report,
    Rounds,
    Joint,
}

/// All paths are absolute.
pub(super) struct Invocation<'a> {
    pub purpose: Purpose,
    pub version: (u32, u32),
    pub test_file: &'a Utf8Path,
    pub report: &'a Utf8Path,
    pub runtime: &'a Utf8Path,
    pub cache: &'a Utf8Path,
    pub temporary: &'a Utf8Path,
    /// The team's own flags.
    pub own: &'a [String],
}

pub(super) fn harness(framework: Framework) -> &'static str {
    match framework {
        Framework::Vitest => include_str!("../../runtime/javascript/harness/vitest.js"),
        Framework::Jest => include_str!("../../runtime/javascript/harness/jest.js"),
        Framework::Mocha => include_str!("../../runtime/javascript/harness/mocha.js"),
        Framework::Pytest => include_str!("../../runtime/python/harness.py"),
    }
}

pub(super) fn arguments(framework: Framework, invocation: &Invocation) -> Vec<String> {
    let (leading, flags) = match framework {
        Framework::Vitest => vitest(invocation),
        Framework::Jest => jest(invocation),
        Framework::Mocha => mocha(invocation),
        Framework::Pytest => pytest(invocation),
    };
    // A flag that is given twice becomes a list, or an error.
    let name = |flag: &str| flag.split('=').next().unwrap_or_default().to_owned();
    let is_ours = |flag: &str| flag.starts_with("--") && flags.iter().any(|ours| name(ours) == name(flag));
    let mut arguments = leading;
    let mut own = invocation.own.iter().peekable();
    while let Some(flag) = own.next() {
        if !is_ours(flag) {
            arguments.push(flag.clone());
        } else if !flag.contains('=') {
            own.next_if(|value| !value.starts_with('-'));
        }
    }
    arguments.extend(flags);
    arguments
}

/// What goes before the team's own flags, and what goes after them and overrides them.
type Arguments = (Vec<String>, Vec<String>);

fn words(text: &str) -> Vec<String> {
    text.split(' ').map(Into::into).collect()
}

fn vitest(Invocation { test_file, report, .. }: &Invocation) -> Arguments {
    let mut flags = words("--reporter=json --coverage.enabled=false --bail=0 --retry=0 --sequence.seed=1");
    flags.push(format!("--outputFile={report}"));
    flags.push("--typecheck.enabled=false".into());
    (vec!["run".into(), test_file.to_string()], flags)
}

fn jest(Invocation { purpose, test_file, report, runtime, cache, version, .. }: &Invocation) -> Arguments {
    let mut flags = words("--maxWorkers=1 --coverage=false --watchman=false --ci=false --bail=0 --forceExit --json");
    flags.push(format!("--outputFile={report}"));
    flags.push(format!("--cacheDirectory={cache}/jest"));
    flags.push(format!("--reporters={runtime}/jest.cjs"));
    if *purpose == Purpose::Rounds {
        flags.push(format!("--testRunner={runtime}/rounds-jest.cjs"));
    }
    if *version >= (29, 2) {
        flags.push("--seed=1".into());
    }
    (vec!["--runTestsByPath".into(), test_file.to_string()], flags)
}

fn mocha(Invocation { test_file, runtime, .. }: &Invocation) -> Arguments {
    let mut flags = words("--exit --no-parallel --no-watch --no-bail --no-check-leaks --retries=0");
    flags.push(format!("--reporter={runtime}/mocha.cjs"));
    (vec![test_file.to_string(), format!("--require={runtime}/mocha.cjs")], flags)
}

fn pytest(Invocation { test_file, purpose, temporary, .. }: &Invocation) -> Arguments {
    let mut leading = words("-p precedent_pytest --tb=short --color=no -o");
    leading.extend([format!("cache_dir={temporary}/pytest-cache"), test_file.to_string()]);
    let flags = match purpose {
        Purpose::Probe => words("-p precedent_probe --assert=plain"),
        Purpose::Rounds => words("-p precedent_rounds --assert=plain"),
        Purpose::Joint => words("-p precedent_joint --assert=plain --continue-on-collection-errors"),
        Purpose::Report => Vec::new(),
    };
    (leading, flags)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_flags_replace_the_teams() {
        let (path, own) = (Utf8Path::new("/a"), words("--retry 3 --config x.ts --bail=1 --globals"));
        let invocation = Invocation {
            purpose: Purpose::Report,
            version: (3, 0),
            test_file: path,
            report: path,
            runtime: path,
            cache: path,
            temporary: path,
            own: &own,
        };
        assert_eq!(
            arguments(Framework::Vitest, &invocation)[..6],
            words("run /a --config x.ts --globals --reporter=json")
        );
    }
}
