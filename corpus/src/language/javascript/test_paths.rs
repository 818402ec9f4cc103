//! Reads which files a runner takes for tests, without running its config: jest's `testMatch` and `testRegex`, and
//! vitest's `include`.

use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};
use globset::GlobBuilder;
use regex::{Captures, Regex};
use tree_sitter::Node;

use super::aliases::{pairs, setting};
use super::literal::text;
use super::manifest;
use crate::syntax::{Syntax, children, walk};
use crate::workspace::{Framework, Package, normalize};

/// Empty where the config does not say, or says it in a way that only running it would show.
#[derive(Debug, Default)]
pub struct TestPaths {
    /// From the workspace root.
    globs: Vec<Utf8PathBuf>,
    regexes: Vec<Regex>,
}

impl TestPaths {
    pub fn of(root: &Utf8Path, package: &Package, framework: Framework) -> Self {
        let (dir, mut paths) = (&package.runner_dir, Self::default());
        let stems: &[&str] = match framework {
            Framework::Jest => &["jest.config"],
            Framework::Vitest => &["vitest.config", "vite.config"],
            Framework::Mocha | Framework::Pytest => &[],
        };
        if framework == Framework::Jest {
            let jest = manifest::jest_json(root, dir);
            paths.add_jest(dir, |key| manifest::strings(&jest[key]).into_iter().map(String::from).collect());
        }
        let config = stems.iter().find_map(|stem| manifest::config_file(&root.join(dir), stem));
        let Some(syntax) = config.and_then(|path| Syntax::read(root, &path).ok()) else { return paths };
        walk(syntax.root(), |object| {
            let settings = pairs(&syntax, object);
            if framework == Framework::Jest {
                paths.add_jest(dir, |key| strings(&syntax, setting(&settings, key)));
            } else if let Some(test) = setting(&settings, "test") {
                paths.add_globs(dir, strings(&syntax, setting(&pairs(&syntax, test), "include")));
            }
            true
        });
        paths
    }

    pub fn allows(&self, path: &Utf8Path) -> bool {
        let matches = |glob: &Utf8PathBuf| {
            let glob =
                GlobBuilder::new(&with_braces(glob.as_str())).literal_separator(true).empty_alternates(true).build();
            glob.is_ok_and(|glob| glob.compile_matcher().is_match(path))
        };
        (self.globs.is_empty() && self.regexes.is_empty())
            || self.globs.iter().any(matches)
            || self.regexes.iter().any(|regex| regex.is_match(&format!("/{path}")))
    }

    /// The folder that each glob names, with nothing in the place of its wildcards.
    pub fn folders(&self) -> impl Iterator<Item = Utf8PathBuf> {
        let is_plain = |part: &&str| !part.contains(['*', '{', '(', '[']);
        self.globs.iter().filter_map(move |glob| Some(glob.parent()?.iter().filter(is_plain).collect()))
    }

    fn add_jest(&mut self, dir: &Utf8Path, strings_of: impl Fn(&str) -> Vec<String>) {
        self.add_globs(&dir.join(strings_of("rootDir").concat()), strings_of("testMatch"));
        self.regexes.extend(strings_of("testRegex").iter().filter_map(|regex| Regex::new(regex).ok()));
    }

    fn add_globs(&mut self, dir: &Utf8Path, globs: Vec<String>) {
        let wanted = globs.iter().filter(|glob| !glob.starts_with('!'));
        self.globs.extend(wanted.filter_map(|glob| normalize(&dir.join(glob.trim_start_matches("<rootDir>/")))));
    }
}

/// A string or a regular expression, or a list of them.
fn strings(syntax: &Syntax, value: Option<Node>) -> Vec<String> {
    let items = value.into_iter().flat_map(|value| if value.kind() == "array" { children(value) } else { vec![value] });
    let source = |item: Node| Some(syntax.text_of(item.child_by_field_name("pattern")?).to_owned());
    items.filter_map(|item| text(syntax, item).or_else(|| source(item))).collect()
}

/// `{a,b,}` for `?(a|b)`, and so on: one round of each group is enough for the name of a file.
fn with_braces(glob: &str) -> String {
    static GROUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([?*+@]?)\(([^()]*)\)").expect("it is valid"));
    let braces = |group: &Captures| {
        format!("{{{}{}}}", group[2].replace('|', ","), if matches!(&group[1], "?" | "*") { "," } else { "" })
    };
    GROUP.replace_all(glob, braces).into_owned()
}
