//! Reads one `precedent.toml`.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use camino::{Utf8Path, Utf8PathBuf};
use heck::ToKebabCase;
use precedent_corpus::text;
use precedent_corpus::workspace::Framework;
use toml::{Table, Value};

use super::{Overrides, TestType};
use crate::sandbox::Grant;
use crate::{Error, Result};

const KEYS: [&str; 13] = [
    "framework",
    "type",
    "coverage-target",
    "max-tests-per-function",
    "edge-cases",
    "boundary-tests",
    "harvest",
    "patterns",
    "tools",
    "seed",
    "budget",
    "packs",
    "sandbox",
];
const SANDBOX_KEYS: [&str; 2] = ["env", "allow"];

pub const PERCENTAGE: &str = "a percentage from 0 to 100, such as 80";
pub const COUNT: &str = "a whole number of at least 1, such as 5";
pub const SECONDS: &str = "a whole number of seconds from 1 to 86400, such as 120";
const FRAMEWORK: &str = r#""vitest", "jest", "mocha" or "pytest""#;
const TYPE: &str = r#""unit", "integration" or "e2e""#;
const SWITCH: &str = "true or false, without quotes";
const ENV: &str =
    r#"a list of names to pass on, such as ["DATABASE_URL"], or a table of values, such as { TZ = "UTC" }"#;
const PACKS: &str = r#"a list of paths, https URLs or files of packages, such as ["packs/shop.json"]"#;
const ALLOW: &str = r#"a list of paths and local ports, such as ["data", "localhost:5432"]"#;

/// What one file states.
#[derive(Default)]
pub struct Layer {
    pub overrides: Overrides,
    pub env: BTreeMap<String, String>,
    pub allow: Vec<Grant>,
    pub packs: Vec<String>,
}

/// What is wrong in a file, and the fix.
type Problem = String;

impl Layer {
    /// A folder with no such file states nothing.
    pub fn read(root: &Utf8Path, dir: &Utf8Path) -> Result<Self> {
        let path = dir.join("precedent.toml");
        match text::read(&root.join(&path), text::MAX_CONFIG_MIB) {
            Ok(text) => Self::parse(&text, &root.join(dir)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(format!("{error}; make it a readable file")),
        }
        .and_then(|layer| match layer.packs.is_empty() || dir == "" {
            true => Ok(layer),
            false => Err("`packs` serves the whole workspace; move it to the precedent.toml at the root".into()),
        })
        .map_err(|problem| Error::Input(format!("{path}: {problem}")))
    }

    fn parse(text: &str, dir: &Utf8Path) -> Result<Self, Problem> {
        let table: Table = text.parse().map_err(|error: toml::de::Error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            let line = 1 + before.filter(|&byte| byte == b'\n').count();
            let content = text.lines().nth(line - 1).unwrap_or_default();
            // Only the key, as a value may be a secret.
            let key =
                content.split_once('=').map(|(key, _)| format!(", which sets {},", key.trim())).unwrap_or_default();
            format!("line {line}{key} is not valid TOML ({}); fix that line", error.message().trim())
        })?;
        let mut layer = Self::default();
        for (key, value) in &table {
            layer.set(key, value, dir)?;
        }
        layer.overrides.out_of_range().map_or(Ok(layer), |(key, wanted)| Err(must_be(key, wanted)))
    }

    fn set(&mut self, key: &str, value: &Value, dir: &Utf8Path) -> Result<(), Problem> {
        let wrong = |wanted| must_be(key, wanted);
        let whole = |wanted| value.as_integer().and_then(|number| u64::try_from(number).ok()).ok_or(wrong(wanted));
        let stated = &mut self.overrides;
        match key {
            "framework" => {
                let named = Framework::ALL.into_iter().find(|framework| value.as_str() == Some(framework.name()));
                stated.framework = Some(named.ok_or(wrong(FRAMEWORK))?);
            }
            "type" => {
                let named = TestType::ALL.into_iter().find(|kind| value.as_str() == Some(kind.name()));
                stated.test_type = Some(named.ok_or(wrong(TYPE))?);
            }
            "coverage-target" => {
                let number = value.as_float().or(value.as_integer().map(|number| number as f64));
                stated.coverage_target = Some(number.ok_or(wrong(PERCENTAGE))?);
            }
            "max-tests-per-function" => stated.max_tests_per_function = Some(whole(COUNT)? as usize),
            "edge-cases" => stated.edge_cases = Some(value.as_bool().ok_or(wrong(SWITCH))?),
            "boundary-tests" => stated.boundary_tests = Some(value.as_bool().ok_or(wrong(SWITCH))?),
            "harvest" => stated.harvest = Some(value.as_bool().ok_or(wrong(SWITCH))?),
            "patterns" => stated.patterns = Some(value.as_bool().ok_or(wrong(SWITCH))?),
            "tools" => stated.tools = Some(value.as_bool().ok_or(wrong(SWITCH))?),
            "seed" => stated.seed = Some(whole("a whole number of at least 0")?),
            "budget" => stated.budget = Some(whole(SECONDS)?),
            "packs" => {
                let texts = value.as_array().ok_or(wrong(PACKS))?.iter().map(|item| item.as_str().map(String::from));
                self.packs = texts.collect::<Option<_>>().ok_or(wrong(PACKS))?;
            }
            "sandbox" => {
                for (key, value) in value.as_table().ok_or(wrong("a table, written [sandbox]"))? {
                    match key.as_str() {
                        "env" => self.env = variables(value).ok_or(must_be("sandbox.env", ENV))?,
                        "allow" => self.allow = grants(value, dir)?,
                        _ => return Err(unknown("sandbox.", key, &SANDBOX_KEYS)),
                    }
                }
            }
            _ => return Err(unknown("", key, &KEYS)),
        }
        Ok(())
    }
}

fn must_be(key: &str, wanted: &str) -> Problem {
    format!("`{key}` must be {wanted}")
}

fn unknown(prefix: &str, key: &str, known: &[&str]) -> Problem {
    let respelled = key.to_kebab_case();
    let fix = if known.contains(&respelled.as_str()) {
        format!("write it `{respelled}`")
    } else if KEYS.contains(&key) {
        "move it above [sandbox]".to_owned()
    } else {
        format!("remove it, or use one of: {}", known.join(", "))
    };
    format!("unknown key `{prefix}{key}`; {fix}")
}

fn variables(value: &Value) -> Option<BTreeMap<String, String>> {
    let is_name = |name: &&str| !name.is_empty() && !name.contains(['=', '\0']);
    let mut variables = BTreeMap::new();
    match value {
        Value::Array(names) => {
            for name in names {
                let name = name.as_str().filter(is_name)?;
                variables.extend(std::env::var(name).ok().map(|value| (name.to_owned(), value)));
            }
        }
        Value::Table(values) => {
            for (name, value) in values {
                let text = match value {
                    Value::String(text) if !text.contains('\0') => text.clone(),
                    Value::Integer(number) => number.to_string(),
                    Value::Boolean(switch) => switch.to_string(),
                    _ => return None,
                };
                variables.insert(Some(name.as_str()).filter(is_name)?.to_owned(), text);
            }
        }
        _ => return None,
    }
    Some(variables)
}

fn grants(value: &Value, dir: &Utf8Path) -> Result<Vec<Grant>, Problem> {
    let wrong = || must_be("sandbox.allow", ALLOW);
    let texts = value.as_array().ok_or_else(wrong)?.iter().map(|item| item.as_str().filter(|text| !text.is_empty()));
    texts.map(|text| grant(text.ok_or_else(wrong)?, dir)).collect()
}

fn grant(text: &str, dir: &Utf8Path) -> Result<Grant, Problem> {
    let is_address = text.contains("://") || (text.contains(':') && !text.contains('/'));
    if is_address {
        let port = text.strip_prefix("localhost:").or(text.strip_prefix("127.0.0.1:"));
        return port.and_then(|port| port.parse().ok()).filter(|&port| port > 0).map(Grant::LocalPort).ok_or(format!(
            r#"`sandbox.allow` holds {text:?}, but only a port of this machine can be allowed; write it like "localhost:5432""#
        ));
    }
    let home = || dirs::home_dir().and_then(|home| Utf8PathBuf::from_path_buf(home).ok());
    let path = text.strip_prefix("~/").and_then(|rest| Some(home()?.join(rest))).unwrap_or_else(|| dir.join(text));
    Ok(Grant::Path(path.canonicalize_utf8().unwrap_or(path)))
}
