//! Feeds our readers and rewriters with mangled copies of real files. See docs/testing.md.
//!
//! Usage: `cargo bench --workspace --bench fuzz -- SECONDS FOLDER…`. It only reads the folders.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use fastrand::Rng;
use itertools::Itertools;
use precedent_corpus::mine::{self, Depth};
use precedent_corpus::source::Sources;
use precedent_corpus::syntax::{Syntax, walk};
use precedent_corpus::workspace::Workspace;
use precedent_engine::instrument::{instrument, watched_javascript};
use precedent_engine::{self as engine, DataOptions, ExportOptions, Silent};
use serde_json::{Value, json};

const MAX_BYTES: u64 = 12_000;
const SLOW: Duration = Duration::from_secs(5);
const DEBRIS: &[&str] =
    &["(", ")", "{", "}", "[", "`${", "'", "\"", "é", "\u{2028}", "\n", "\r\n", "...", "=>", "\\", "#", ""];
/// Where the last panic was.
static PANIC: Mutex<String> = Mutex::new(String::new());

/// Writes one input into the folder, and checks what we make of it.
type Target<'a> = &'a dyn Fn(&mut Rng, &Utf8Path) -> Result<()>;

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let time = Duration::from_secs(arguments.next().context("give the seconds for each target, and folders")?.parse()?);
    let (code, schemas) = samples(&arguments.map(Utf8PathBuf::from).collect_vec())?;
    ensure!(!code.is_empty() && !schemas.is_empty(), "the folders must hold code and JSON Schemas");
    let pack = example_pack()?;
    std::panic::set_hook(Box::new(|panic| *PANIC.lock().unwrap() = format!("panic at {}", panic.location().unwrap())));
    let targets: [(&str, Target); 4] = [
        ("rewriters", &|rng, folder| rewrite(&mangled_code(rng, &code, folder)?, folder)),
        ("readers", &|rng, folder| read(&mangled_code(rng, &code, folder)?, folder)),
        ("schemas", &|rng, folder| draw(&mangled_json(rng, &schemas), folder)),
        ("packs", &|rng, folder| add_pack(&mangled_json(rng, std::slice::from_ref(&pack)), folder)),
    ];
    let mut faults = BTreeMap::new();
    for (name, target) in targets {
        let (start, mut seed) = (Instant::now(), 0);
        while start.elapsed() < time {
            let (folder, began) = (tempfile::tempdir()?, Instant::now());
            let path = Utf8Path::from_path(folder.path()).context("the temporary folder")?;
            let fault = match catch_unwind(AssertUnwindSafe(|| target(&mut Rng::with_seed(seed), path))) {
                Ok(Ok(())) => (began.elapsed() > SLOW).then(|| "slow".to_owned()),
                Ok(Err(error)) => Some(error.to_string()),
                Err(_) => Some(PANIC.lock().unwrap().clone()),
            };
            if let Some(fault) = fault {
                faults.entry((name, fault)).or_insert_with(|| folder.keep());
            }
            seed += 1;
        }
        println!("{name}: {seed} inputs");
    }
    faults.iter().for_each(|((name, fault), folder)| println!("{name}: {fault}: {}", folder.display()));
    ensure!(faults.is_empty(), "{} kinds of fault", faults.len());
    Ok(())
}

fn samples(folders: &[Utf8PathBuf]) -> Result<(Vec<Syntax>, Vec<Value>)> {
    let (mut code, mut schemas) = (Vec::new(), Vec::new());
    for folder in folders {
        for entry in folder.read_dir_utf8()?.flatten().sorted_by_key(|entry| entry.path().to_owned()) {
            // The files of the JSON Schema Test Suite.
            let groups =
                std::fs::read(entry.path()).ok().and_then(|bytes| serde_json::from_slice::<Vec<Value>>(&bytes).ok());
            schemas.extend(groups.into_iter().flatten().map(|mut group| group["schema"].take()));
        }
        let workspace = Workspace::discover(folder)?;
        let is_small = |path: &Utf8Path| workspace.root.join(path).metadata().is_ok_and(|it| it.len() < MAX_BYTES);
        let files = workspace.files.iter().filter(|file| is_small(&file.path));
        code.extend(files.filter_map(|file| Syntax::read(&workspace.root, &file.path).ok()));
    }
    Ok((code, schemas))
}

/// Each node's kind and place.
fn nodes(syntax: &Syntax) -> Vec<(u16, Range<usize>)> {
    let mut nodes = Vec::new();
    walk(syntax.root(), |node| {
        nodes.push((node.kind_id(), node.byte_range()));
        true
    });
    nodes
}

/// Most changes put one piece of real code in the place of another, so that the text often still parses.
fn mangled_code(rng: &mut Rng, samples: &[Syntax], folder: &Utf8Path) -> Result<Utf8PathBuf> {
    let original = rng.choice(samples).context("no sample")?;
    let kin = samples.iter().filter(|other| other.path.extension() == original.path.extension()).collect_vec();
    let mut syntax = Syntax::parse(&original.path, original.text.clone())?;
    for _ in 0..rng.usize(1..6) {
        let (donor, (kind, place)) = (kin[rng.usize(..kin.len())], rng.choice(nodes(&syntax)).context("no node")?);
        let keeps_kind = rng.bool();
        let grafts = nodes(donor).into_iter().filter(|(other, _)| *other == kind || !keeps_kind).collect_vec();
        let own = &syntax.text[place.clone()];
        let piece = match (rng.u8(..10), rng.choice(grafts)) {
            (0, _) | (_, None) => format!("{own}{}", DEBRIS[rng.usize(..DEBRIS.len())]),
            (1, _) => String::new(),
            (2, _) => format!("({own})"),
            (_, Some((_, graft))) => donor.text[graft].to_owned(),
        };
        let text = [&syntax.text[..place.start], &piece, &syntax.text[place.end..]].concat();
        syntax = Syntax::parse(&original.path, text)?;
    }
    let path = Utf8PathBuf::from(format!("tests/test_it.{}", original.path.extension().unwrap_or_default()));
    std::fs::create_dir(folder.join("tests"))?;
    std::fs::write(folder.join(&path), syntax.text)?;
    Ok(path)
}

fn rewrite(path: &Utf8Path, folder: &Utf8Path) -> Result<()> {
    let syntax = Syntax::read(folder, path)?;
    if syntax.check().is_err() {
        return Ok(());
    }
    let watched = (path.extension() != Some("py")).then(|| watched_javascript(&syntax)).flatten();
    for (kind, copy) in [("instrumented", Some(instrument(&syntax).text)), ("watched", watched)] {
        let Some(Ok(copy)) = copy.map(|text| Syntax::parse(path, text)) else { continue };
        let mut culprit = None;
        walk(copy.root(), |node| {
            culprit =
                culprit.or((node.is_error() || node.is_missing()).then(|| node.parent().map_or("", |it| it.kind())));
            node.has_error()
        });
        if let Some(place) = culprit {
            std::fs::write(folder.join(path).with_file_name(kind), &copy.text)?;
            bail!("the {kind} copy does not parse, in {place}");
        }
    }
    Ok(())
}

fn read(path: &Utf8Path, folder: &Utf8Path) -> Result<()> {
    std::fs::write(folder.join(if path.extension() == Some("py") { "setup.py" } else { "package.json" }), "{}")?;
    let workspace = Workspace::discover(folder)?;
    let sources = Sources::new(&workspace);
    let _ = (
        sources.module(path),
        mine::doc_examples(&sources, path),
        mine::suites(&sources, &[path], Depth::Deep, &|| ()),
    );
    Ok(())
}

fn pointers(value: &Value, at: &str) -> Vec<String> {
    let below: Vec<_> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(key, item)| (key.to_string(), item)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, item)| (key.replace('~', "~0").replace('/', "~1"), item)).collect()
        }
        _ => Vec::new(),
    };
    below.into_iter().flat_map(|(key, item)| pointers(item, &format!("{at}/{key}"))).chain([at.to_owned()]).collect()
}

fn mangled_json(rng: &mut Rng, samples: &[Value]) -> Value {
    let odd = json!([null, -1, 0, 1e308, -1e308, 1e-320, u64::MAX, i64::MIN, "", "#", "é\u{2028}(", [], {}, true]);
    let mut value = samples[rng.usize(..samples.len())].clone();
    for _ in 0..rng.usize(1..4) {
        let donor = if rng.u8(..3) == 0 { &odd } else { &samples[rng.usize(..samples.len())] };
        let graft = rng.choice(pointers(donor, "")).and_then(|at| donor.pointer(&at)).cloned().unwrap_or_default();
        match (rng.choice(pointers(&value, "")).and_then(|at| value.pointer_mut(&at)), graft) {
            (Some(Value::Object(fields)), Value::Object(more)) => fields.extend(more),
            (Some(place), graft) => *place = graft,
            (None, _) => {}
        }
    }
    value
}

fn draw(schema: &Value, folder: &Utf8Path) -> Result<()> {
    std::fs::write(folder.join("a.json"), schema.to_string())?;
    let mut options =
        DataOptions { cwd: folder.into(), schemas: vec!["a.json".into()], no_pools: true, ..Default::default() };
    for mode in [engine::DataMode::Valid, engine::DataMode::Boundary, engine::DataMode::Invalid] {
        options.settings.mode = mode;
        let _ = engine::generate_data(&options, &mut std::io::sink(), &Silent);
    }
    Ok(())
}

fn example_pack() -> Result<Value> {
    let folder = tempfile::tempdir()?;
    let cwd = Utf8PathBuf::try_from(folder.path().join("example"))?;
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/example");
    ensure!(std::process::Command::new("cp").args(["-R", example, cwd.as_str()]).status()?.success());
    let options = ExportOptions { cwd, file: "pack.json".into(), min_examples: 1, ..Default::default() };
    engine::export_pack(&options, &Silent)?;
    Ok(serde_json::from_slice(&std::fs::read(options.cwd.join(options.file))?)?)
}

fn add_pack(pack: &Value, folder: &Utf8Path) -> Result<()> {
    std::fs::write(folder.join("package.json"), "{}")?;
    std::fs::write(folder.join("pack.json"), pack.to_string())?;
    if engine::add_pack(folder, "pack.json", None, &Silent).is_ok() {
        engine::search_patterns(folder, "order", 10, &Silent).context("a pack was added that cannot be used")?;
    }
    Ok(())
}
