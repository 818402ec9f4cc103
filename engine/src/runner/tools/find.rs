//! Finds the tools that a project has configured for a file, and where they are installed.

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::language::is_typescript;
use precedent_corpus::text::{self, is_among};

use super::ToolKind;
use crate::runner::Project;
use crate::runner::toolchain::{below, node, parse_version};

/// From this version on, TypeScript is a native program with no library to load.
const NATIVE_TYPESCRIPT: u32 = 7;

/// Paths are relative to the workspace's root, but for `entry`.
pub struct Setup {
    pub kind: ToolKind,
    /// The tool's package or program.
    pub entry: Utf8PathBuf,
    /// Where the team would start it.
    pub folder: Utf8PathBuf,
    /// The nearest first. For Prettier, its lists of ignored files.
    pub configs: Vec<Utf8PathBuf>,
    pub is_implied: bool,
    /// It stays loaded in `tools.cjs`.
    pub is_served: bool,
}

/// The folders from a file's up to the workspace's root.
struct Above<'p> {
    root: &'p Utf8Path,
    file: &'p Utf8Path,
}

pub fn tools(project: &Project, test_file: &Utf8Path) -> (Vec<Setup>, Vec<ToolKind>) {
    let above = Above { root: &project.layout.root, file: test_file };
    let (mut found, mut missing) = (Vec::new(), Vec::new());
    let wanted = if project.package.language == Language::Python { python(&above) } else { javascript(&above) };
    for (kind, configs, is_implied) in wanted {
        match installed(project, kind) {
            _ if configs.is_empty() => {}
            Some(entry) => found.push(setup(&above, kind, entry, configs, is_implied)),
            None if is_implied => {}
            None => missing.push(kind),
        }
    }
    (found, missing)
}

/// A tool, the files that call for it, and whether they only imply it.
type Wanted = (ToolKind, Vec<Utf8PathBuf>, bool);

fn javascript(above: &Above) -> Vec<Wanted> {
    let in_manifest = |holds: &dyn Fn(&serde_json::Value) -> bool| {
        let folders = above.folders().filter(|folder| holds(&node::manifest(&below(above.root, folder))));
        folders.map(|folder| folder.join("package.json")).collect_vec()
    };
    let named = |starts: &[&str]| above.files(|name| starts.iter().any(|start| name.starts_with(start)));
    let prettier = [named(&[".prettierrc", "prettier.config."]), in_manifest(&|it| !it["prettier"].is_null())].concat();
    let has_config = !prettier.is_empty();
    let depends = || in_manifest(&|manifest| node::declared(manifest).contains("prettier"));
    let eslint = [named(&["eslint.config."]), named(&[".eslintrc"]), in_manifest(&|it| it["eslintConfig"].is_object())];
    let is_tsconfig =
        |name: &str| name.starts_with("tsconfig.") && name.ends_with(".json") && is_typescript(above.file);
    vec![
        (ToolKind::Prettier, if has_config { prettier } else { depends() }, !has_config),
        (ToolKind::Biome, named(&["biome.json"]), false),
        (ToolKind::Eslint, eslint.concat(), false),
        (ToolKind::Tsc, above.files(is_tsconfig), false),
    ]
}

fn python(above: &Above) -> Vec<Wanted> {
    let table = |keys: &[&str]| {
        let has = |text: &str| {
            let manifest = text.parse().map(toml::Value::Table).ok();
            keys.iter().fold(manifest.as_ref().and_then(|it| it.get("tool")), |value, key| value?.get(key)).is_some()
        };
        above.holding("pyproject.toml", has)
    };
    let has_line = |name, wanted: &str| above.holding(name, |text| text.lines().any(|line| line.trim() == wanted));
    let hook = |id: &str| has_line(".pre-commit-config.yaml", &format!("- id: {id}"));
    let ruff_files = above.files(|name| ["ruff.toml", ".ruff.toml"].contains(&name));
    let ruff = [ruff_files, table(&["ruff"]), hook("ruff"), hook("ruff-check"), hook("ruff-format")].concat();
    let states_format = [table(&["ruff", "format"]), hook("ruff-format"), has_line("ruff.toml", "[format]")].concat();
    let black = [table(&["black"]), hook("black")].concat();
    let mypy_files = above.files(|name| ["mypy.ini", ".mypy.ini"].contains(&name));
    let depends_on_black = || {
        let lists =
            above.files(|name| name.contains("requirements") || is_among("pyproject.toml setup.cfg tox.ini", name));
        let names_it = |text: String| text.split(|c: char| !c.is_alphanumeric() && c != '-').contains(&"black");
        lists.into_iter().filter(|list| above.read(list).is_some_and(names_it)).collect()
    };
    let formatter = match (states_format.is_empty(), black.is_empty()) {
        (true, false) => (ToolKind::Black, black, false),
        (true, true) if ruff.is_empty() => (ToolKind::Black, depends_on_black(), true),
        (is_implied, _) => (ToolKind::RuffFormat, ruff.clone(), is_implied),
    };
    let mut mypy = [mypy_files, table(&["mypy"]), has_line("setup.cfg", "[mypy]")].concat();
    if mypy.first().and_then(|config| mypy_excludes(above, config)) == Some(true) {
        mypy.clear();
    }
    vec![formatter, (ToolKind::Ruff, ruff, false), (ToolKind::Mypy, mypy, false)]
}

/// mypy heeds its `exclude` only while it looks for files, and not for one that is named.
fn mypy_excludes(above: &Above, config: &Utf8Path) -> Option<bool> {
    let text = above.read(config)?;
    let patterns = if config.extension() == Some("toml") {
        let manifest = text.parse::<toml::Table>().ok()?;
        let stated = manifest.get("tool")?.get("mypy")?.get("exclude")?;
        let each = stated.as_array().map_or(std::slice::from_ref(stated), Vec::as_slice);
        each.iter().filter_map(|pattern| pattern.as_str().map(String::from)).collect()
    } else {
        let mut ini = configparser::ini::Ini::new_cs();
        ini.set_multiline(true);
        ini.read(text).ok()?;
        vec![ini.get("mypy", "exclude")?]
    };
    let file = above.file.strip_prefix(config.parent()?).ok()?;
    Some(patterns.iter().any(|pattern| regex::Regex::new(pattern).is_ok_and(|it| it.is_match(file.as_str()))))
}

fn installed(Project { toolchain, .. }: &Project, kind: ToolKind) -> Option<Utf8PathBuf> {
    let module = |name| toolchain.has(name).then(|| toolchain.interpreter.clone());
    match kind {
        ToolKind::Prettier => toolchain.package_folder("prettier"),
        ToolKind::Eslint => toolchain.package_folder("eslint"),
        ToolKind::Biome => toolchain.package_folder("@biomejs/biome"),
        ToolKind::Tsc => toolchain.package_folder("typescript"),
        ToolKind::Ruff | ToolKind::RuffFormat => {
            Some(toolchain.interpreter.with_file_name("ruff")).filter(|program| program.is_file())
        }
        ToolKind::Black => module("black"),
        ToolKind::Mypy => module("mypy"),
    }
}

fn setup(above: &Above, kind: ToolKind, entry: Utf8PathBuf, mut configs: Vec<Utf8PathBuf>, is_implied: bool) -> Setup {
    let holder = configs[0].parent().unwrap_or("".into());
    // Prettier and ESLint read their lists of ignored files where they start.
    let is_package = |folder: &&Utf8Path| above.root.join(folder).join("package.json").is_file();
    let package = holder.ancestors().find(is_package).filter(|_| matches!(kind, ToolKind::Prettier | ToolKind::Eslint));
    let folder = package.unwrap_or(holder).to_owned();
    if kind == ToolKind::Prettier {
        configs = above.files(|name| name == ".prettierignore");
    }
    let major = || parse_version(node::manifest(&entry)["version"].as_str().unwrap_or_default()).0;
    let is_served =
        matches!(kind, ToolKind::Prettier | ToolKind::Eslint) || (kind == ToolKind::Tsc && major() < NATIVE_TYPESCRIPT);
    Setup { kind, entry, folder, configs, is_implied, is_served }
}

impl Above<'_> {
    fn folders(&self) -> impl Iterator<Item = &Utf8Path> {
        self.file.ancestors().skip(1)
    }

    /// In each folder, the plainest name comes first.
    fn files(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Utf8PathBuf> {
        let within = |folder: &Utf8Path| {
            let entries = below(self.root, folder).read_dir_utf8().into_iter().flatten().flatten();
            let wanted = entries.filter(|entry| is_wanted(entry.file_name()));
            wanted.map(|entry| folder.join(entry.file_name())).sorted_by_key(|path| (path.as_str().len(), path.clone()))
        };
        self.folders().flat_map(within).collect()
    }

    fn holding(&self, name: &str, holds: impl Fn(&str) -> bool) -> Vec<Utf8PathBuf> {
        let is_wanted = |path: &Utf8PathBuf| self.read(path).is_some_and(|text| holds(&text));
        self.folders().map(|folder| folder.join(name)).filter(is_wanted).collect()
    }

    fn read(&self, path: &Utf8Path) -> Option<String> {
        text::read(&self.root.join(path), text::MAX_CONFIG_MIB).ok()
    }
}
