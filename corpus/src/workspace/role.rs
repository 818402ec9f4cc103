//! Tells sources, tests, their support and the rest apart, nearly always by path alone.

use std::collections::HashSet;

use camino::Utf8Path;
use globset::{Glob, GlobMatcher};
use tree_sitter::Node;

use super::{Framework, Layout, Listing, Package, Role};
use crate::Language;
use crate::language::is_typescript;
use crate::syntax::{Syntax, field, walk};

/// Test folders at any depth.
const TEST_FOLDERS: &[&str] = &["__tests__", "__test__", "__mocks__", "__fixtures__", "__testUtils__", "tests"];
/// Test folders at the top of a package. Deeper down, such a folder may be part of the product.
const LIKELY_TEST_FOLDERS: &[&str] = &["test", "spec", "specs", "testing", "e2e", "cypress"];
const HELPER_WORDS: &[&str] = &[
    "common",
    "fixture",
    "fixtures",
    "helper",
    "helpers",
    "mock",
    "mocks",
    "setup",
    "support",
    "teardown",
    "util",
    "utils",
    "factories",
    "testutils",
];
const OUTPUT_FOLDERS: &[&str] = &["dist", "build", "out", "coverage", "htmlcov", "storybook-static"];
const TOOL_FILES: &[&str] = &[
    "setup.py",
    "noxfile.py",
    "fabfile.py",
    "manage.py",
    "versioneer.py",
    "hatch_build.py",
    "gulpfile.js",
    "Gruntfile.js",
    "karma.conf.js",
];

pub(super) struct Roles<'a> {
    listing: &'a Listing,
    package: &'a Package,
    layout: &'a Layout,
    configured_names: Vec<GlobMatcher>,
    /// The folders with a file below them that is named as a test.
    with_tests: HashSet<&'a Utf8Path>,
}

impl<'a> Roles<'a> {
    pub fn new(listing: &'a Listing, package: &'a Package, layout: &'a Layout, paths: &[&'a Utf8Path]) -> Self {
        let globs = layout.test_names.iter().filter_map(|glob| Glob::new(glob).ok());
        let configured_names = globs.map(|glob| glob.compile_matcher()).collect();
        let mut roles = Self { listing, package, layout, configured_names, with_tests: HashSet::new() };
        let tests = paths.iter().filter(|path| roles.is_named_as_test(path));
        roles.with_tests = tests.flat_map(|path| path.ancestors().skip(1)).collect();
        roles
    }

    pub fn of(&self, path: &Utf8Path) -> Role {
        let inner = path.strip_prefix(&self.package.dir).unwrap_or(path);
        if let Some(reason) = self.machine_made(path, inner) {
            return Role::Excluded(reason);
        }
        if self.is_named_as_test(path) {
            return Role::Test;
        }
        if let Some(folder) = self.test_folder(path) {
            return if self.runs_everything_in(folder, path) { Role::Test } else { Role::Support };
        }
        if is_named_as_support(inner) {
            return Role::Support;
        }
        not_product(inner).map_or(Role::Source, Role::Excluded)
    }

    fn machine_made(&self, path: &Utf8Path, inner: &Utf8Path) -> Option<&'static str> {
        let (name, stem) = (path.file_name()?, path.file_stem()?);
        let in_folder = |names: &[&str]| inner.parent().is_some_and(|dir| dir.iter().any(|part| names.contains(&part)));
        let ends_in = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
        if self.is_output(inner) {
            Some("build output")
        } else if is_typescript(path) && ends_in(&[".d"]) {
            Some("type declarations")
        } else if ends_in(&[".min", "-min", ".bundle", ".umd"]) && self.package.language == Language::JavaScript {
            Some("minified or bundled")
        } else if ends_in(&[".generated", ".gen", "_pb2", "_pb2_grpc", "_pb"])
            || in_folder(&["__generated__", "generated"])
        {
            Some("generated code")
        } else if in_folder(&["_vendor", "third_party"]) || inner.starts_with("vendor") {
            Some("vendored code")
        } else if self.is_compiled(path, name) {
            Some("compiled from the TypeScript file beside it")
        } else {
            None
        }
    }

    fn is_output(&self, inner: &Utf8Path) -> bool {
        let Some(top) = inner.parent().and_then(|dir| dir.iter().next()) else { return false };
        let is_python_package = || self.listing.has(&self.package.dir.join(top).join("__init__.py"));
        (is_output_name(top) && !is_python_package()) || self.layout.outputs.iter().any(|dir| inner.starts_with(dir))
    }

    fn is_compiled(&self, path: &Utf8Path, name: &str) -> bool {
        let sources: &[&str] = match name.rsplit('.').next() {
            Some("js" | "jsx") => &["ts", "tsx"],
            Some("mjs") => &["mts"],
            Some("cjs") => &["cts"],
            _ => &[],
        };
        sources.iter().any(|extension| self.listing.has(&path.with_extension(extension)))
    }

    fn is_named_as_test(&self, path: &Utf8Path) -> bool {
        let (Some(name), Some(stem)) = (path.file_name(), path.file_stem()) else { return false };
        if self.package.language == Language::Python {
            let is_configured = self.configured_names.iter().any(|glob| glob.is_match(name));
            // A glob as wide as `*.py` says nothing about one file.
            let is_wide = || self.configured_names.iter().any(|glob| glob.is_match("module.py"));
            let in_test_folder = || path.iter().any(is_test_folder_name);
            let is_usual = stem.starts_with("test_")
                || stem.ends_with("_test")
                || (stem == "tests" && (in_test_folder() || self.holds_python_tests(path)));
            return is_usual
                || (is_configured
                    && !is_named_as_support(path)
                    && stem != "__init__"
                    && (!is_wide() || in_test_folder()));
        }
        [".test", ".spec", "-test", "_test", ".e2e-spec"].iter().any(|ending| stem.ends_with(ending))
            || (["-spec", "_spec", "Spec"].iter().any(|ending| stem.ends_with(ending))
                && path.iter().any(is_test_folder_name))
            || (stem == "test" && path.parent() == Some(&self.package.dir))
    }

    /// A `tests.py` is where Django keeps an app's tests, but also a fine name for a module of predicates.
    fn holds_python_tests(&self, path: &Utf8Path) -> bool {
        let Ok(syntax) = Syntax::read(&self.listing.root, path) else { return false };
        let is_in_test = |node: Node| {
            let mut around = std::iter::successors(node.parent(), Node::parent).filter_map(|it| field(it, "name"));
            around.any(|name| syntax.text_of(name).starts_with("test"))
        };
        let mut found = false;
        walk(syntax.root(), |node| {
            let word = syntax.text_of(node);
            found |= match node.kind() {
                "identifier" => matches!(word, "pytest" | "unittest") || word.ends_with("TestCase"),
                "assert_statement" => is_in_test(node),
                "attribute" => word.starts_with("self.assert"),
                _ => false,
            };
            !found
        });
        found
    }

    /// The outermost test folder that holds a file.
    fn test_folder<'p>(&self, path: &'p Utf8Path) -> Option<&'p Utf8Path> {
        let folders = path.ancestors().skip(1).take_while(|dir| *dir != self.package.dir);
        let is_test_folder = |dir: &&Utf8Path| {
            let name = dir.file_name().unwrap_or_default();
            let holds_tests = || self.with_tests.contains(dir) && !self.has_test_beside(path);
            let is_top = dir.parent() == Some(&self.package.dir);
            TEST_FOLDERS.contains(&name)
                || (LIKELY_TEST_FOLDERS.contains(&name)
                    && (is_top || holds_tests() || (name == "test" && self.is_setup(path))))
        };
        folders.filter(is_test_folder).last()
    }

    fn is_setup(&self, path: &Utf8Path) -> bool {
        self.package.language == Language::JavaScript && path.file_stem().is_some_and(is_helper_name)
    }

    fn has_test_beside(&self, path: &Utf8Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        ["test", "spec"].iter().any(|word| self.listing.has(&path.with_extension(format!("{word}.{extension}"))))
    }

    /// Whether the runner takes a file for a test only because of its folder.
    fn runs_everything_in(&self, folder: &Utf8Path, path: &Utf8Path) -> bool {
        let below = path.strip_prefix(folder).unwrap_or(path);
        let is_helper = below.with_extension("").iter().any(is_helper_name);
        let by_default = match self.package.framework {
            Framework::Jest => folder.file_name() == Some("__tests__"),
            Framework::Mocha => folder.file_name() == Some("test"),
            Framework::Vitest => false,
            Framework::Pytest => return false,
        };
        // A package with no file named as a test must have pointed its runner at the folder.
        let by_config =
            self.with_tests.is_empty() && matches!(folder.file_name(), Some("__tests__" | "test" | "tests" | "spec"));
        !is_helper && (by_default || by_config)
    }
}

fn is_output_name(name: &str) -> bool {
    OUTPUT_FOLDERS.contains(&name) || name.starts_with("dist-")
}

fn is_test_folder_name(name: &str) -> bool {
    TEST_FOLDERS.contains(&name) || LIKELY_TEST_FOLDERS.contains(&name)
}

/// Whether a manifest in this folder of a package is a copy that the build made, or data for the tests.
pub(super) fn is_output_or_fixture(inner: &Utf8Path) -> bool {
    inner.iter().next().is_some_and(is_output_name)
        || inner.parent().is_some_and(|dir| dir.iter().any(|name| name == "test" || TEST_FOLDERS.contains(&name)))
}

fn is_helper_name(name: &str) -> bool {
    let words = heck::AsSnakeCase(name).to_string();
    name.starts_with('_') || words.split('_').any(|word| HELPER_WORDS.contains(&word))
}

fn is_named_as_support(path: &Utf8Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    let words = heck::AsSnakeCase(stem).to_string();
    let serves_tests = words.split('_').any(|word| matches!(word, "test" | "tests" | "jest" | "vitest" | "mocha"));
    stem == "conftest"
        || [".mock", ".mocks", ".fixture", ".fixtures"].iter().any(|ending| stem.ends_with(ending))
        || (serves_tests && is_helper_name(stem) && path.extension() != Some("py"))
}

fn not_product(inner: &Utf8Path) -> Option<&'static str> {
    let (name, stem) = (inner.file_name()?, inner.file_stem()?);
    let is_top = inner.parent()? == "";
    let is_config = stem.split('.').skip(1).any(|part| matches!(part, "config" | "workspace"));
    if (is_top && (is_config || TOOL_FILES.contains(&name)))
        || (name == "conf.py" && inner.iter().any(|part| matches!(part, "doc" | "docs")))
    {
        Some("a tool's configuration")
    } else if [".test-d", ".spec-d"].iter().any(|ending| stem.ends_with(ending)) {
        Some("a test of types")
    } else if [".stories", ".story", ".bench", ".cy"].iter().any(|ending| stem.ends_with(ending)) {
        Some("a story, a benchmark or a browser test")
    } else if name == "__main__.py" {
        Some("an entry script, which runs when imported")
    } else {
        None
    }
}
