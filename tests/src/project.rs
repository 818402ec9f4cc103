//! A throw-away repository in which to run Precedent and the real test runners.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use fs_err::os::unix::fs::symlink;
use tempfile::TempDir;

use crate::{Changes, Output, Running, Snapshot, toolchain};

const PACKAGE_JSON: &str = r#"{
  "name": "fixture",
  "private": true,
  "type": "module",
  "scripts": { "test": "vitest run" },
  "devDependencies": { "vitest": "*" }
}
"#;

const PYPROJECT: &str = r#"[project]
name = "fixture"
version = "1.0.0"

[tool.pytest.ini_options]
pythonpath = ["src"]
asyncio_mode = "auto"
"#;

/// What the developer's own shell may hold that would steer a run.
const AMBIENT: [&str; 7] =
    ["VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYTEST_ADDOPTS", "NODE_PATH", "FORCE_COLOR", "CLICOLOR_FORCE"];

/// Paths are relative to the repository's root. Every method panics on an I/O error.
pub struct Project {
    _scratch: TempDir,
    root: Utf8PathBuf,
    env: Vec<(String, String)>,
}

impl Project {
    /// These files alone, with no dependencies installed.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::Builder::new().prefix("precedent-test-").tempdir().unwrap();
        let root = Utf8Path::from_path(scratch.path()).unwrap().canonicalize_utf8().unwrap().join("repo");
        fs_err::create_dir(&root).unwrap();
        let project = Self { _scratch: scratch, root, env: Vec::new() };
        project.git(&["init", "--quiet"]);
        project.with_files(files)
    }

    /// An installed ES module package that uses vitest.
    pub fn vitest(files: &[(&str, &str)]) -> Self {
        Self::new(&[("package.json", PACKAGE_JSON)]).with_files(files).with_node_modules("")
    }

    /// An installed CommonJS package that uses jest or mocha.
    pub fn commonjs(runner: &str) -> Self {
        let manifest = format!(r#"{{"scripts": {{"test": "{runner}"}}, "devDependencies": {{"{runner}": "*"}}}}"#);
        Self::new(&[("package.json", &manifest)]).with_node_modules("")
    }

    /// An installed Python package that uses pytest, and imports from `src`.
    pub fn pytest(files: &[(&str, &str)]) -> Self {
        Self::new(&[("pyproject.toml", PYPROJECT)]).with_files(files).with_venv("")
    }

    /// The example monorepo, installed.
    pub fn example() -> Self {
        Self::new(&[]).with_folder("example").with_node_modules("").with_venv("packages/warehouse")
    }

    pub fn with_files(self, files: &[(&str, &str)]) -> Self {
        for (path, text) in files {
            self.write(path, text);
        }
        self
    }

    /// Copies in the content of a folder that is named from `tests/`.
    pub fn with_folder(self, folder: &str) -> Self {
        for (path, bytes) in Snapshot::of(&toolchain::tests_folder().join(folder)).files() {
            self.write(path, bytes);
        }
        self
    }

    /// Links the toolchain's packages one by one, so that caches stay here and a test can remove a package.
    pub fn with_node_modules(self, dir: &str) -> Self {
        let folder = self.path(dir).join("node_modules");
        fs_err::create_dir_all(folder.join(".bin")).unwrap();
        let installed = toolchain::installed("node_modules");
        for entry in installed.read_dir_utf8().unwrap().map(Result::unwrap) {
            if !entry.file_name().starts_with('.') {
                symlink(entry.path(), folder.join(entry.file_name())).unwrap();
            }
        }
        for entry in installed.join(".bin").read_dir_utf8().unwrap().map(Result::unwrap) {
            symlink(fs_err::read_link(entry.path()).unwrap(), folder.join(".bin").join(entry.file_name())).unwrap();
        }
        self
    }

    /// Links the toolchain's Python environment.
    pub fn with_venv(self, dir: &str) -> Self {
        symlink(toolchain::installed(".venv"), self.path(dir).join(".venv")).unwrap();
        self
    }

    /// Makes a Python environment that holds no package.
    pub fn with_empty_venv(self) -> Self {
        let python = toolchain::installed(".venv").join("bin/python");
        Running::start(self.command(python, &["-m", "venv", "--without-pip", ".venv"])).finish().assert_code(0);
        self
    }

    /// A pytest package with one tested module and one untested, for the examples of the Rust API. It keeps the
    /// calling process offline and out of the user's cache, so call it first.
    pub fn for_rustdoc() -> Self {
        let project = Self::pytest(&[
            ("src/tax.py", "def tax(net: int) -> float:\n    return net / 5\n"),
            ("src/shipping.py", "def cost(grams: int) -> int:\n    return 900 if grams > 2000 else 450\n"),
            ("tests/test_tax.py", "from tax import tax\n\n\ndef test_is_a_fifth():\n    assert tax(10) == 2\n"),
        ]);
        // SAFETY: an example is a process of its own, and has started no thread that reads the environment.
        unsafe {
            std::env::set_var("HF_HUB_OFFLINE", "1");
            std::env::set_var("PRECEDENT_CACHE_DIR", project.outside("cache"));
        }
        project
    }

    /// Sets a variable for every later command.
    pub fn set_env(&mut self, name: &str, value: impl AsRef<str>) {
        self.env.push((name.into(), value.as_ref().into()));
    }

    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    pub fn path(&self, path: &str) -> Utf8PathBuf {
        self.root.join(path)
    }

    /// A folder beside the repository, which is deleted with it.
    pub fn outside(&self, name: &str) -> Utf8PathBuf {
        let folder = self.root.with_file_name(name);
        fs_err::create_dir_all(&folder).unwrap();
        folder
    }

    pub fn read(&self, path: &str) -> String {
        fs_err::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(&path, content).unwrap();
        // Python trusts bytecode whose source has the same size and second.
        let bytecode = path.with_file_name("__pycache__");
        if bytecode.exists() {
            fs_err::remove_dir_all(bytecode).unwrap();
        }
    }

    /// Removes a file, a link or a folder.
    pub fn remove(&self, path: &str) {
        let path = self.path(path);
        if path.is_dir() { fs_err::remove_dir_all(path) } else { fs_err::remove_file(path) }.unwrap();
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(&self.root)
    }

    pub fn changes_since(&self, earlier: &Snapshot) -> Changes {
        self.snapshot().changes_since(earlier)
    }

    /// Runs the real binary at the root, offline and with a cache of its own.
    pub fn precedent(&self, args: &[&str]) -> Output {
        self.start_precedent("", args).finish()
    }

    /// As `precedent`, but no file can grow past `kilobytes`, as on a disk that is full.
    pub fn precedent_with_room(&self, kilobytes: u32, args: &[&str]) -> Output {
        self.precedent_after(&format!("trap '' XFSZ; ulimit -f {}", 2 * kilobytes), args)
    }

    /// As `precedent`, in a shell that has run this command, such as `ulimit`.
    pub fn precedent_after(&self, command: &str, args: &[&str]) -> Output {
        let (script, program) = (format!("{command}; exec \"$@\""), toolchain::precedent());
        Running::start(self.command("sh", &[&["-c", &script, "sh", program.as_str()], args].concat())).finish()
    }

    /// Runs git at the root, and checks that it succeeds.
    pub fn git(&self, args: &[&str]) {
        Running::start(self.command("git", args)).finish().assert_code(0);
    }

    pub fn start_precedent(&self, dir: &str, args: &[&str]) -> Running {
        let mut command = self.command(toolchain::precedent(), args);
        command.current_dir(self.path(dir));
        Running::start(command)
    }

    /// Runs test files of one package with its runner, unconfined, as the team would.
    pub fn run_tests(&self, files: &[&str]) -> Output {
        let is_python = files[0].ends_with(".py");
        let manifest = if is_python { "pyproject.toml" } else { "package.json" };
        let first = self.path(files[0]);
        let holding = |name: &str| {
            let mut folders = first.ancestors().take_while(|folder| folder.starts_with(&self.root));
            folders.find(|folder| folder.join(name).exists()).unwrap_or_else(|| panic!("no {name} above {first}"))
        };
        let names = |runner: &str| fs_err::read_to_string(holding(manifest).join(manifest)).unwrap().contains(runner);
        let (runner, args) = match () {
            () if is_python => (".venv/bin/python", ["-m", "pytest"].as_slice()),
            () if names("\"jest\"") => ("node_modules/.bin/jest", [].as_slice()),
            () if names("\"mocha\"") => ("node_modules/.bin/mocha", [].as_slice()),
            () => ("node_modules/.bin/vitest", ["run"].as_slice()),
        };
        let mut command = self.command(holding(runner).join(runner), args);
        // Relative, as pytest takes a bracket in a path for the start of a parameter.
        let package = holding(manifest);
        command
            .current_dir(package)
            .args(files.iter().map(|file| self.path(file).strip_prefix(package).unwrap().to_owned()));
        Running::start(command).finish()
    }

    /// Runs one of the project's programs at the root, unconfined.
    pub fn run(&self, command: &[&str]) -> Output {
        Running::start(self.command(self.path(command[0]), &command[1..])).finish()
    }

    fn command(&self, program: impl AsRef<Utf8Path>, args: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        for name in AMBIENT {
            command.env_remove(name);
        }
        command.args(args).current_dir(&self.root).env("NO_COLOR", "1").env("HF_HUB_OFFLINE", "1");
        command.env("PRECEDENT_CACHE_DIR", self.outside("cache")).envs(self.env.iter().cloned());
        command
    }
}
