//! Reads import aliases from a runner's config, without running it: jest's `moduleNameMapper` and vite's `alias`.

use camino::{Utf8Path, Utf8PathBuf};
use tree_sitter::Node;

use super::literal::{key_name, text};
use super::manifest;
use crate::syntax::{Syntax, children, walk};
use crate::workspace::normalize;

/// Maps the specifiers that match `prefix*` to `target`, in which `$1` stands for the rest.
pub(super) struct Alias {
    prefix: String,
    is_exact: bool,
    target: String,
}

impl Alias {
    /// A path from the workspace root.
    pub fn apply(&self, specifier: &str) -> Option<Utf8PathBuf> {
        let rest = specifier.strip_prefix(&self.prefix).filter(|rest| rest.is_empty() || !self.is_exact)?;
        normalize(self.target.replace("$1", rest).as_str().into())
    }

    /// Understands `^name$`, `^prefix(.*)$` and `^prefix`.
    fn from_pattern(pattern: &str, target: Utf8PathBuf) -> Option<Self> {
        let pattern = pattern.trim_start_matches('^');
        let body = pattern.trim_end_matches('$');
        let prefix = body.strip_suffix("(.*)").or(body.strip_suffix("(.+)"));
        let is_exact = prefix.is_none() && pattern.ends_with('$');
        let target = if prefix.is_none() && !is_exact { format!("{target}/$1") } else { target.into() };
        let prefix = prefix.unwrap_or(body);
        let is_plain = !prefix.is_empty() && !prefix.contains(['(', '[', '*', '+', '?', '|']);
        is_plain.then(|| Self { prefix: prefix.replace('\\', ""), is_exact, target })
    }
}

/// The aliases of the configs in `dir`.
pub(super) fn read(root: &Utf8Path, dir: &Utf8Path) -> Vec<Alias> {
    let mut aliases = Vec::new();
    let jest = manifest::jest_json(root, dir);
    let root_dir = dir.join(jest["rootDir"].as_str().unwrap_or_default());
    for (pattern, target) in jest["moduleNameMapper"].as_object().into_iter().flatten() {
        aliases
            .extend(manifest::strings(target).into_iter().filter_map(|target| jest_alias(&root_dir, pattern, target)));
    }
    for stem in ["jest.config", "vitest.config", "vite.config"] {
        let path = manifest::config_file(&root.join(dir), stem);
        if let Some(syntax) = path.and_then(|path| Syntax::read(root, &path).ok()) {
            in_code(&syntax, dir, &mut aliases);
        }
    }
    aliases
}

fn jest_alias(root_dir: &Utf8Path, pattern: &str, target: &str) -> Option<Alias> {
    Alias::from_pattern(pattern, root_dir.join(target.strip_prefix("<rootDir>")?.trim_start_matches('/')))
}

fn in_code(syntax: &Syntax, dir: &Utf8Path, aliases: &mut Vec<Alias>) {
    walk(syntax.root(), |object| {
        let settings = pairs(syntax, object);
        let root_dir = setting(&settings, "rootDir").and_then(|value| text(syntax, value)).unwrap_or_default();
        for (pattern, value) in
            setting(&settings, "moduleNameMapper").map(|value| pairs(syntax, value)).unwrap_or_default()
        {
            aliases.extend(
                texts(syntax, value).iter().filter_map(|target| jest_alias(&dir.join(&root_dir), &pattern, target)),
            );
        }
        if let Some(value) = setting(&settings, "alias") {
            for (name, target) in pairs(syntax, value) {
                aliases.extend(vite_aliases(&name, &path_in(syntax, dir, target)));
            }
        }
        if let (Some(find), Some(target)) = (setting(&settings, "find"), setting(&settings, "replacement")) {
            let target = path_in(syntax, dir, target);
            match (text(syntax, find), find.child_by_field_name("pattern")) {
                (Some(name), _) => aliases.extend(vite_aliases(&name, &target)),
                (_, Some(pattern)) => aliases.extend(Alias::from_pattern(syntax.text_of(pattern), target)),
                _ => {}
            }
        }
        true
    });
}

fn vite_aliases(name: &str, target: &Utf8Path) -> [Alias; 2] {
    let prefix = format!("{}/", name.trim_end_matches('/'));
    [
        Alias { prefix: name.into(), is_exact: true, target: target.to_string() },
        Alias { prefix, is_exact: false, target: target.join("$1").into() },
    ]
}

/// Joins the strings of `resolve(__dirname, "src")`, `fileURLToPath(new URL("./src", import.meta.url))` and the like.
fn path_in(syntax: &Syntax, dir: &Utf8Path, value: Node) -> Utf8PathBuf {
    texts(syntax, value).iter().fold(dir.to_owned(), |path, part| path.join(part.trim_start_matches('/')))
}

fn texts(syntax: &Syntax, value: Node) -> Vec<String> {
    let mut found = Vec::new();
    walk(value, |node| {
        if node.kind() == "string_fragment" {
            found.push(syntax.text_of(node).into());
        }
        true
    });
    found
}

pub(super) fn pairs<'t>(syntax: &Syntax, object: Node<'t>) -> Vec<(String, Node<'t>)> {
    let pair = |pair: Node<'t>| {
        Some((key_name(syntax, pair.child_by_field_name("key")?)?, pair.child_by_field_name("value")?))
    };
    if object.kind() == "object" { children(object).into_iter().filter_map(pair).collect() } else { Vec::new() }
}

pub(super) fn setting<'t>(settings: &[(String, Node<'t>)], name: &str) -> Option<Node<'t>> {
    settings.iter().find(|(key, _)| key == name).map(|(_, value)| *value)
}
