//! Reads how `scripts.test` starts the runner.

use serde_json::Value;

use crate::workspace::Framework;

/// How many scripts may call one another on the way to the runner.
const MAX_HOPS: usize = 4;

/// Flags that choose files, watch, report or measure, by their start. We set these ourselves.
const DROPPED: &[&str] = &[
    "--watch",
    "--no-watch",
    "--coverage",
    "--no-coverage",
    "--collectCoverage",
    "--reporter",
    "--outputFile",
    "--json",
    "--verbose",
    "--silent",
    "--ui",
    "--run",
    "--bail",
    "--changed",
    "--onlyChanged",
    "--passWithNoTests",
    "--recursive",
    "--spec",
    "--testPathPattern",
    "--testNamePattern",
    "--grep",
    "--fgrep",
    "--invert",
    "--shard",
    "--inspect",
    "--color",
    "--no-color",
    "--update",
    "--typecheck",
    "--maxWorkers",
    "--parallel",
    "--jobs",
    "--growl",
    "--dir",
];

/// Flags whose value may be the next word.
const WITH_VALUE: &[&str] = &[
    "--config",
    "-c",
    "--root",
    "-r",
    "--require",
    "--import",
    "--loader",
    "--file",
    "--ui",
    "-u",
    "--timeout",
    "-t",
    "--slow",
    "-s",
    "--extension",
    "--env",
    "--environment",
    "--testEnvironment",
    "--rootDir",
    "--roots",
    "--preset",
    "--project",
    "--projects",
    "--selectProjects",
    "--mode",
    "--pool",
    "--testTimeout",
    "--setupFiles",
    "--setupFilesAfterEnv",
    "--testMatch",
    "--testRegex",
    "--exclude",
    "--ignore",
    "--node-option",
    "-n",
    "--retries",
    "--compilers",
    "--opts",
    "--globals",
    "--global",
    "--workspace",
    "--reporter",
    "--reporters",
    "-R",
    "-O",
    "--reporter-option",
    "--reporter-options",
    "--outputFile",
    "--spec",
    "--grep",
    "-g",
    "--fgrep",
    "-f",
    "--testPathPattern",
    "--testNamePattern",
    "--maxWorkers",
    "--jobs",
    "--shard",
    "--dir",
    "--coverageDirectory",
    "--collectCoverageFrom",
    "--coverageReporters",
    "--watch-files",
    "--testPathIgnorePatterns",
];

#[derive(Debug, PartialEq)]
pub(super) struct TestCommand {
    pub framework: Framework,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
}

pub(super) fn test_command(manifest: &Value) -> Option<TestCommand> {
    ["test", "test:unit", "test:lib"].iter().find_map(|name| in_script(&manifest["scripts"], name, MAX_HOPS))
}

fn in_script(scripts: &Value, name: &str, hops: usize) -> Option<TestCommand> {
    let line = scripts[name].as_str()?.replace("&&", " && ").replace("; ", " ; ");
    let words = shell_words::split(&line).ok()?;
    let mut commands = words.split(|word| matches!(word.as_str(), "&&" | "||" | ";" | "|" | "&" | ">"));
    commands.find_map(|words| in_command(scripts, words, hops))
}

fn in_command(scripts: &Value, words: &[String], hops: usize) -> Option<TestCommand> {
    let mut env = Vec::new();
    let mut calls_script = false;
    for (index, word) in words.iter().enumerate() {
        let rest = &words[index + 1..];
        if calls_script && scripts.get(word).is_some() {
            let Some(mut command) = hops.checked_sub(1).and_then(|hops| in_script(scripts, word, hops)) else {
                continue;
            };
            command.args.extend(kept_flags(command.framework, rest));
            command.env.splice(0..0, env);
            return Some(command);
        }
        if let Some(framework) = runner(word, rest) {
            return Some(TestCommand { framework, args: kept_flags(framework, rest), env });
        }
        match word.split_once('=') {
            Some((name, value)) if !name.starts_with('-') => set(&mut env, name, value),
            _ if word.starts_with("--experimental-") => set(&mut env, "NODE_OPTIONS", word),
            _ => calls_script |= matches!(word.as_str(), "npm" | "pnpm" | "yarn" | "run-s" | "run-p" | "npm-run-all"),
        }
    }
    None
}

/// No shell expands the value, so words that refer to other variables are left out.
fn set(env: &mut Vec<(String, String)>, name: &str, value: &str) {
    let value = value.split(' ').filter(|word| !word.contains('$')).collect::<Vec<_>>().join(" ");
    match env.iter_mut().find(|(known, _)| known == name) {
        Some((_, earlier)) => *earlier = format!("{earlier} {value}"),
        None => env.push((name.into(), value)),
    }
}

fn runner(word: &str, rest: &[String]) -> Option<Framework> {
    let program = word.rsplit('/').next()?.split('.').next()?;
    match program {
        _ if word.contains('=') => None,
        "vitest" => Some(Framework::Vitest),
        "jest" => Some(Framework::Jest),
        "react-scripts" | "craco" | "tsdx" if rest.first().is_some_and(|word| word == "test") => Some(Framework::Jest),
        "mocha" | "_mocha" | "ts-mocha" => Some(Framework::Mocha),
        _ => None,
    }
}

fn kept_flags(framework: Framework, words: &[String]) -> Vec<String> {
    let is_mocha = framework == Framework::Mocha;
    let mut kept = Vec::new();
    let mut words = words.iter().map(String::as_str).peekable();
    while let Some(word) = words.next() {
        if !word.starts_with('-') || word == "--" {
            continue;
        }
        // These take a value under mocha, and are switches elsewhere.
        let takes_value = WITH_VALUE.contains(&word) && (is_mocha || !matches!(word, "--ui" | "-u" | "--globals"));
        let value = words.next_if(|next| takes_value && !(is_mocha && word == "-c") && !next.starts_with('-'));
        let is_dropped = match word.split('=').next().unwrap_or(word) {
            "--ui" | "-u" | "-t" => !is_mocha,
            "-w" | "-b" | "-R" | "-O" | "-g" | "-f" | "-i" | "-p" => true,
            flag => DROPPED.iter().any(|start| flag.starts_with(start)),
        };
        if !is_dropped {
            kept.extend(std::iter::once(word).chain(value).map(String::from));
        }
    }
    kept
}
