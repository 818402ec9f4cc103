//! What differs between a TypeScript project and a Python one, so that a test is written once for both.

use precedent_tests::Project;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stack {
    Vitest,
    Pytest,
}

impl Stack {
    pub fn pick<T>(self, vitest: T, pytest: T) -> T {
        match self {
            Self::Vitest => vitest,
            Self::Pytest => pytest,
        }
    }

    /// An installed package with no modules yet.
    pub fn project(self) -> Project {
        match self {
            Self::Vitest => Project::vitest(&[]),
            Self::Pytest => Project::pytest(&[("src/app/__init__.py", "")]),
        }
    }

    /// An installed package that holds these folders of `tests/fixtures`, laid over each other.
    pub fn fixture(self, names: &[&str]) -> Project {
        let folders = names.iter().map(|name| format!("fixtures/{}/{name}", self.pick("vitest", "pytest")));
        folders.fold(self.project(), |project, folder| project.with_folder(&folder))
    }

    /// The path of a module.
    pub fn source(self, module: &str) -> String {
        self.pick(format!("src/{module}.ts"), format!("src/app/{module}.py"))
    }

    /// A module whose one function, `clamp`, is easy to test. Its tests must catch `CLAMP_FAULT`.
    pub fn clamp(self) -> &'static str {
        self.pick(
            "export function clamp(count: number): number {\n  if (count > 10) {\n    return 10;\n  }\n  return count;\n}\n",
            "def clamp(count: int) -> int:\n    if count > 10:\n        return 10\n    return count\n",
        )
    }

    /// An installed package with `clamp` in the module `limits`, and that module's path.
    pub fn project_with_clamp(self) -> (Project, String) {
        let source = self.source("limits");
        (self.project().with_files(&[(&source, self.clamp())]), source)
    }
}

pub const CLAMP_FAULT: (&str, &str) = ("return 10", "return 11");
