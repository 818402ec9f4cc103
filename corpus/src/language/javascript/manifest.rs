//! Reads a package's `package.json` and finds its runner.

use camino::{Utf8Path, Utf8PathBuf};
use oxc_resolver::{ResolveError, ResolveOptions, Resolver};
use serde_json::Value;

use super::script;
use crate::syntax::read_text;
use crate::workspace::{Framework, Layout, Listing, Package, normalize};
use crate::{Error, Language, Result};

const RUNNERS: [Framework; 3] = [Framework::Vitest, Framework::Jest, Framework::Mocha];
pub(super) const CONFIG_EXTENSIONS: [&str; 7] = ["ts", "mts", "cts", "js", "mjs", "cjs", "json"];

pub(super) fn read(root: &Utf8Path, dir: &Utf8Path) -> Result<Value> {
    let path = dir.join("package.json");
    match serde_json::from_str::<Value>(&read_text(root, &path)?) {
        Ok(manifest) if manifest.is_object() => Ok(manifest),
        Ok(_) => Err(Error::Config { path, reason: "it is not a JSON object".into() }),
        Err(error) => Err(Error::Config { path, reason: error.to_string() }),
    }
}

/// The settings of jest that are written as JSON, if any.
pub(super) fn jest_json(root: &Utf8Path, dir: &Utf8Path) -> Value {
    let config = read_text(root, &dir.join("jest.config.json")).ok().and_then(|text| serde_json::from_str(&text).ok());
    config.or_else(|| Some(read(root, dir).ok()?["jest"].take())).unwrap_or_default()
}

pub(crate) fn declares_workspaces(dir: &Utf8Path) -> bool {
    read(dir, "".into()).is_ok_and(|manifest| manifest.get("workspaces").is_some())
}

/// False for a stub such as `{"type": "module"}`, which only tells Node how to load a folder.
pub(crate) fn is_package(listing: &Listing, dir: &Utf8Path) -> bool {
    let keys = ["name", "scripts", "dependencies", "devDependencies", "jest", "mocha"];
    read(&listing.root, dir).map_or(true, |manifest| keys.iter().any(|key| manifest.get(key).is_some()))
}

pub(crate) fn package(listing: &Listing, dir: &Utf8Path) -> (Package, Layout) {
    let mut package = Package::new(&listing.root, dir, Language::JavaScript);
    let manifest_in = |dir: &Utf8Path| listing.has(&dir.join("package.json")).then(|| read(&listing.root, dir));
    let manifest = manifest_in(dir).transpose().unwrap_or_else(|error| {
        package.broken = Some(error);
        None
    });
    let manifest = manifest.unwrap_or_default();
    if let Some(name) = manifest["name"].as_str() {
        package.name = name.into();
    }
    package.is_esm = manifest["type"] == "module";
    let outer = dir.ancestors().skip(1).map(|dir| (dir, manifest_in(dir).and_then(Result::ok).unwrap_or_default()));
    let levels: Vec<_> = std::iter::once((dir, manifest.clone())).chain(outer).collect();
    find_runner(&listing.root, &levels, &mut package);
    package.broken = package.broken.or_else(|| broken_tsconfig(listing, dir));
    (package, Layout { outputs: outputs(listing, dir, &manifest), ..Layout::default() })
}

/// `levels` holds the package's folder and those above it, each with its manifest.
fn find_runner(root: &Utf8Path, levels: &[(&Utf8Path, Value)], package: &mut Package) {
    let shown_at = |(dir, manifest): &(&Utf8Path, Value)| {
        let depends = |runner: &Framework| {
            ["devDependencies", "dependencies"].iter().any(|key| manifest[key].get(runner.name()).is_some())
        };
        script::test_command(manifest)
            .map(|command| command.framework)
            .or_else(|| RUNNERS.into_iter().find(|runner| has_config(&root.join(dir), manifest, *runner)))
            .or_else(|| RUNNERS.into_iter().find(depends))
    };
    let framework = levels.iter().find_map(shown_at).unwrap_or(Framework::Vitest);
    package.framework = framework;
    for (dir, manifest) in levels {
        let command = script::test_command(manifest).filter(|command| command.framework == framework);
        let is_configured = has_config(&root.join(dir), manifest, framework)
            || (framework == Framework::Vitest && config_file(&root.join(dir), "vite.config").is_some());
        if command.is_some() || is_configured {
            package.runner_dir = dir.into();
            (package.runner_args, package.runner_env) =
                command.map(|found| (found.args, found.env)).unwrap_or_default();
            return;
        }
    }
}

pub(super) fn config_file(dir: &Utf8Path, stem: &str) -> Option<Utf8PathBuf> {
    CONFIG_EXTENSIONS.iter().map(|extension| dir.join(format!("{stem}.{extension}"))).find(|path| path.is_file())
}

fn has_config(dir: &Utf8Path, manifest: &Value, runner: Framework) -> bool {
    let (stems, others): (&[&str], &[&str]) = match runner {
        Framework::Vitest => (&["vitest.config", "vitest.workspace", "vitest.projects"], &[]),
        Framework::Jest => (&["jest.config"], &[]),
        _ => (&[".mocharc"], &[".mocharc.yml", ".mocharc.yaml", ".mocharc.jsonc", "test/mocha.opts"]),
    };
    manifest[runner.name()].is_object()
        || stems.iter().any(|stem| config_file(dir, stem).is_some())
        || others.iter().any(|name| dir.join(name).is_file())
}

/// Only bad JSON counts: an `extends` that is not found may just not be installed, and not every runner reads it.
fn broken_tsconfig(listing: &Listing, dir: &Utf8Path) -> Option<Error> {
    let path = dir.ancestors().map(|dir| dir.join("tsconfig.json")).find(|path| listing.has(path))?;
    let mut error = Resolver::new(ResolveOptions::default()).resolve_tsconfig(listing.root.join(&path)).err()?;
    while let ResolveError::TsconfigLoadFailed { source, .. } = error {
        error = *source;
    }
    let ResolveError::Json(json) = error else { return None };
    let culprit = json.path.strip_prefix(&listing.root).ok().and_then(Utf8Path::from_path);
    Some(Error::Config { path: culprit.unwrap_or(&path).into(), reason: json.message })
}

/// The folders that the entry points lie in, if the code is written in `src/` and none points there.
fn outputs(listing: &Listing, dir: &Utf8Path, manifest: &Value) -> Vec<Utf8PathBuf> {
    if !listing.has_code_below(&dir.join("src"), Language::JavaScript) {
        return Vec::new();
    }
    let entries = ["main", "module", "browser", "exports"].iter().flat_map(|key| strings(&manifest[key]));
    let tops = entries.filter_map(|entry| Some(normalize(entry.into())?.parent()?.iter().next()?.to_owned()));
    let is_written_by_hand = |top: &String| {
        let is_typed = |path: &Utf8PathBuf| crate::language::is_typescript(path) && !path.as_str().contains(".d.");
        listing.below(&dir.join(top)).iter().any(is_typed)
    };
    let usual = ["lib", "es", "esm", "cjs", "umd", "module", "es6", "lib-esm", "lib-cjs"];
    tops.filter(|top| usual.contains(&top.as_str()) && !is_written_by_hand(top)).map(Into::into).collect()
}

/// Every string in a JSON value, in the order of its text.
pub(super) fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(members) => members.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
