//! Times each job through the Rust API, the command line and MCP. See docs/testing.md.
//!
//! Usage: `cargo bench --workspace --bench interfaces -- BINARY WORKSPACE SOURCE TEST`, where SOURCE is a module and
//! TEST a test file. It writes only to the workspace's `.precedent`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_engine::{self as engine, Silent};
use serde_json::{Value, json};

/// A job is repeated until this many seconds are up, and its best time counts.
const PATIENCE: f64 = 1.5;

struct Job<'a> {
    name: &'a str,
    api: &'a dyn Fn() -> engine::Result<()>,
    words: &'a [&'a str],
    /// The tool's name and arguments, if it has one.
    tool: Option<(&'a str, Value)>,
}

fn main() -> Result<()> {
    engine::locate_model();
    let arguments = std::env::args().skip(1).filter(|argument| argument != "--bench").map(Utf8PathBuf::from);
    let (binary, root, source, test) = arguments.collect_tuple().context("give BINARY WORKSPACE SOURCE TEST")?;
    let (store, schema, pack) = (root.join(".precedent"), ".precedent/user.json", ".precedent/pack.json");
    let (cwd, paths) = (|| root.clone(), || vec![source.clone()]);
    let learn =
        || engine::learn_patterns(&engine::LearnOptions { cwd: cwd(), ..Default::default() }, &Silent).map(drop);
    let learning = Job {
        name: "A first learn",
        api: &learn,
        words: &["learn-patterns"],
        tool: Some(("learn-patterns", json!({}))),
    };
    let red = engine::Red { behavior: "doubles".into(), examples: vec!["twice(2) == 4".into()], params: Vec::new() };
    let jobs = [
        Job { tool: learning.tool.clone(), ..learning },
        Job { name: "A learn with no change", ..learning },
        Job {
            name: "`patterns search`",
            api: &|| engine::search_patterns(&root, "parse a date", 10, &Silent).map(drop),
            words: &["patterns", "search", "parse a date"],
            tool: Some(("search-patterns", json!({ "query": "parse a date" }))),
        },
        Job {
            name: "`patterns list`",
            api: &|| engine::list_patterns(&root, &Default::default(), 20, &Silent).map(drop),
            words: &["patterns", "list"],
            tool: None,
        },
        Job {
            name: "`pack export`",
            api: &|| {
                let options =
                    engine::ExportOptions { cwd: cwd(), file: pack.into(), min_examples: 1, ..Default::default() };
                engine::export_pack(&options, &Silent).map(drop)
            },
            words: &["pack", "export", pack],
            tool: None,
        },
        Job { name: "`doctor`", api: &|| engine::diagnose(&root).map(drop), words: &["doctor"], tool: None },
        Job {
            name: "`record`, of `true`",
            api: &|| {
                let options = engine::RecordOptions { cwd: cwd(), ..Default::default() };
                engine::record(&options, &["true".into()], &Silent).map(drop)
            },
            words: &["record", "--", "true"],
            tool: None,
        },
        Job {
            name: "`generate-data`",
            api: &|| {
                let mut options =
                    engine::DataOptions { cwd: cwd(), schemas: vec![schema.into()], ..Default::default() };
                options.settings.count = Some(1000);
                engine::generate_data(&options, &mut std::io::sink(), &Silent).map(drop)
            },
            words: &["generate-data", "--schema", schema, "--count", "1000"],
            tool: Some(("generate-data", json!({ "schemas": [schema], "count": 1000 }))),
        },
        Job {
            name: "`generate-tdd red`",
            api: &|| {
                let phase = engine::TddPhase::Red(red.clone());
                let options =
                    engine::TddOptions { cwd: cwd(), path: source.clone(), phase, dry_run: true, ..Default::default() };
                engine::generate_tdd(&options, &Silent).map(drop)
            },
            words: &[
                "generate-tdd",
                "red",
                source.as_str(),
                "--behavior",
                &red.behavior,
                "--example",
                &red.examples[0],
                "--dry-run",
            ],
            tool: Some((
                "generate-tdd",
                json!({ "phase": "red", "sourceFile": source, "behavior": red.behavior, "examples": red.examples, "dryRun": true }),
            )),
        },
        Job {
            name: "`check`",
            api: &|| {
                let options = engine::CheckOptions { cwd: cwd(), paths: vec![test.clone()], ..Default::default() };
                engine::check_tests(&options, &Silent).map(drop)
            },
            words: &["check", test.as_str()],
            tool: Some(("check", json!({ "testFiles": [test] }))),
        },
        Job {
            name: "`generate-property`",
            api: &|| {
                let options =
                    engine::PropertyOptions { cwd: cwd(), paths: paths(), dry_run: true, ..Default::default() };
                engine::generate_properties(&options, &Silent).map(drop)
            },
            words: &["generate-property", source.as_str(), "--dry-run"],
            tool: Some(("generate-property", json!({ "sourceFiles": [source], "dryRun": true }))),
        },
        Job {
            name: "`generate-tests`",
            api: &|| {
                let options =
                    engine::GenerateOptions { cwd: cwd(), paths: paths(), dry_run: true, ..Default::default() };
                engine::generate_tests(&options, &Silent).map(drop)
            },
            words: &["generate-tests", source.as_str(), "--dry-run"],
            tool: Some(("generate-tests", json!({ "sourceFiles": [source], "dryRun": true }))),
        },
    ];
    // One interface after another, since a store that another program wrote is learned again.
    let column = |run: &dyn Fn(&Job) -> Result<()>, is_offered: fn(&Job) -> bool| -> Result<Vec<String>> {
        let time = |(at, job): (usize, &Job)| {
            let prepare = || {
                if at == 0 {
                    drop(std::fs::remove_dir_all(store.join("store")))
                }
            };
            let seconds = is_offered(job).then(|| best(&prepare, || run(job)).context(job.name.to_owned()));
            Ok(seconds.transpose()?.map(|seconds| format!("{seconds:.2}")).unwrap_or_default())
        };
        jobs.iter().enumerate().map(time).collect()
    };
    std::fs::create_dir_all(&store)?;
    std::fs::write(root.join(schema), include_str!("data/user.schema.json"))?;
    let api = column(&|job| Ok((job.api)()?), |_| true)?;
    let cli = column(&|job| on_command_line(&binary, &root, job.words), |_| true)?;
    let call = |job: &Job| job.tool.iter().try_for_each(|(name, given)| through_mcp(&binary, &root, name, given));
    let mcp = column(&call, |job| job.tool.is_some())?;
    println!("| Seconds | Rust | Command line | MCP |\n|---|--:|--:|--:|");
    for (job, api, cli, mcp) in itertools::izip!(&jobs, api, cli, mcp) {
        println!("| {} | {api} | {cli} | {mcp} |", job.name);
    }
    Ok(())
}

fn best(prepare: &dyn Fn(), run: impl Fn() -> Result<()>) -> Result<f64> {
    let (start, mut best) = (Instant::now(), f64::INFINITY);
    while start.elapsed().as_secs_f64() < PATIENCE {
        prepare();
        let began = Instant::now();
        run()?;
        best = best.min(began.elapsed().as_secs_f64());
    }
    Ok(best)
}

fn on_command_line(binary: &Utf8Path, root: &Utf8Path, words: &[&str]) -> Result<()> {
    let output = Command::new(binary).args(words).current_dir(root).output()?;
    // A verdict, such as that of `check` or `doctor`, goes to stdout.
    ensure!(output.status.success() || !output.stdout.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

/// With the server's start and its greeting.
fn through_mcp(binary: &Utf8Path, root: &Utf8Path, tool: &str, given: &Value) -> Result<()> {
    let mut server =
        Command::new(binary).args(["mcp", root.as_str()]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
    let greeting = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "bench", "version": "1" } });
    for message in [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": { "name": tool, "arguments": given } }),
    ] {
        writeln!(input, "{message}")?;
    }
    let reply: Value = serde_json::from_str(&BufReader::new(output).lines().nth(1).context("no reply")??)?;
    drop(input);
    server.wait()?;
    ensure!(reply["result"]["structuredContent"].is_object(), "{reply}");
    Ok(())
}
