//! Runs code in the project's own runner, confined, on a copy of the project.

mod adapter;
mod file_run;
mod joint_run;
mod launch;
mod probe;
mod rounds;
pub(crate) mod runtime;
mod shadow;
mod toolchain;
mod tools;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
pub use file_run::{FileRun, Status, TestResult, Watched};
pub use joint_run::JointRun;
use precedent_corpus::workspace::{Framework, Package, Workspace};
pub use probe::Probe;
pub use probe::protocol::{Call, Compared, Detail, Import, Observation, Outcome, Program, Thrown, Touch, asking};
pub use probe::value::{ClassName, Instance, MapKind, Value};
pub(crate) use probe::wire::Decoder;
pub use rounds::{Entrant, Played, Plays, Round, Rounds};
pub(crate) use shadow::dotenv;
pub(crate) use toolchain::python::environments_around;
pub use tools::{Duty, Problem, TextFile, Tool, ToolKind, Verdict};

use self::shadow::Replica;
use self::shadow::layout::Layout;
use self::toolchain::{Toolchain, node, python};
use crate::Result;
use crate::sandbox::SandboxSettings;

/// A package's installed runner and interpreter.
pub struct Runner {
    pub framework: Framework,
    project: Arc<Project>,
}

/// What every shadow and process of one package shares.
struct Project {
    framework: Framework,
    package: Package,
    layout: Layout,
    toolchain: Toolchain,
    sandbox: SandboxSettings,
    /// Those that the user has been given.
    warnings: Mutex<HashSet<String>>,
}

/// Everything that differs between two machines, so that each process can see a different one.
#[derive(Debug, Clone, Default)]
pub struct Surroundings {
    /// Picks a time zone, a locale and a hash seed. 0 is UTC and `en_US`; any other also moves a probe's clock by more
    /// than a year. The zones of 1 and 2 lie far east and far west.
    pub variant: u32,
    /// Environment variables to set to stand-in values, which differ by variant.
    pub decoys: Vec<String>,
}

/// A copy of a package in scratch space, with the rest of the workspace linked around it. It is removed once it and its
/// probes are dropped. Processes may share one at the same time, if they put the same text at any one path.
pub struct Shadow(Arc<Replica>);

impl Runner {
    /// Fails with `Error::Environment`, and the command that fixes it, if the runner or the package's dependencies
    /// are not installed. Starts no runner.
    pub fn locate(
        workspace: &Workspace,
        package: &Package,
        framework: Framework,
        sandbox: &SandboxSettings,
    ) -> Result<Self> {
        if let Some(error) = &package.broken {
            return Err(error.clone().into());
        }
        let toolchain = match framework {
            Framework::Pytest => python::locate(workspace, package)?,
            _ => node::locate(workspace, package, framework)?,
        };
        let layout = Layout::new(workspace, package, framework);
        let (package, sandbox) = (package.clone(), sandbox.clone());
        let project = Project { framework, package, layout, toolchain, sandbox, warnings: Mutex::default() };
        Ok(Self { framework, project: Arc::new(project) })
    }

    /// The runner's major and minor version, and the program that runs it.
    pub fn installation(&self) -> ((u32, u32), &Utf8Path) {
        (self.project.toolchain.version, &self.project.toolchain.interpreter)
    }

    /// Whether the package's tests can import a dependency, such as `sinon` or `pytest_asyncio`.
    pub fn has(&self, dependency: &str) -> bool {
        self.project.toolchain.has(dependency)
    }

    /// Fails with `Error::Environment`, and the command that adds it, if the tests cannot import this dependency.
    pub fn require(&self, dependency: &str) -> Result<()> {
        let Project { layout, package, toolchain, .. } = &*self.project;
        let folder = toolchain::below(&layout.root, &package.dir);
        match self.framework {
            _ if self.has(dependency) => Ok(()),
            Framework::Pytest => Err(python::lacks_tool(&layout.root, &folder, &toolchain.interpreter, dependency)),
            _ => Err(node::Installer::of(&layout.root, &folder).lacks_tool(dependency)),
        }
    }

    /// `replaced` gives files other contents in the copy. Two shadows that live at once never share a path.
    pub fn shadow(&self, replaced: &[(&Utf8Path, &str)]) -> Result<Shadow> {
        Ok(Shadow(Arc::new(Replica::new(&self.project, replaced)?)))
    }

    /// Starts the runner and returns at once. The probe stands at `test_file`, so that it gets the config, set-up and
    /// fixtures that a test there would. It imports `subject` first.
    pub fn probe(
        &self,
        shadow: &Shadow,
        test_file: &Utf8Path,
        subject: &Import,
        surroundings: &Surroundings,
    ) -> Result<Probe> {
        Probe::start(&shadow.0, test_file, subject, surroundings)
    }

    /// Puts `text` at `test_file` in the shadow, and waits until the runner has loaded it. Fails with `Error::Module`
    /// and the runner's own error if it does not.
    pub fn rounds(
        &self,
        shadow: &Shadow,
        test_file: &Utf8Path,
        text: &str,
        surroundings: &Surroundings,
    ) -> Result<Rounds> {
        Rounds::start(&shadow.0, test_file, text, surroundings)
    }

    /// Puts `text` at `test_file` in the shadow, and runs that file alone in a fresh process.
    pub fn run_file(
        &self,
        shadow: &Shadow,
        test_file: &Utf8Path,
        text: &str,
        surroundings: &Surroundings,
        timeout: Duration,
    ) -> Result<FileRun> {
        file_run::run(&shadow.0, test_file, text, surroundings, timeout)
    }

    /// Runs `text` as `test_file` in one process with `others`, under pytest or mocha.
    pub fn run_among(&self, others: &[Utf8PathBuf], test_file: &Utf8Path, text: &str) -> Result<JointRun> {
        joint_run::run(&self.project, others, test_file, text)
    }
}

impl Shadow {
    /// The folder that holds the copy, its temporary folder and its home folder. No test may mention it.
    pub fn scratch(&self) -> Utf8PathBuf {
        self.0.scratch.path.clone()
    }
}
