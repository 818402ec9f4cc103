//! The tools. Their arguments, with schemas and help, are the commands' own flags.

use std::any::TypeId;
use std::num::NonZeroUsize;

use camino::{Utf8Path, Utf8PathBuf};
use clap::{Arg, ArgAction, Command, CommandFactory};
use heck::ToLowerCamelCase;
use itertools::Itertools;
use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::{Value, json};

use crate::command::Arguments;

/// The records come back in the result.
const MAX_RECORDS: u64 = 1000;
const PHASE: &str = "phase";

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    /// Where the command has commands of its own, `phase` picks one.
    command: &'static [&'static str],
    /// The name of the argument that has no flag.
    positional: &'static str,
    /// No other flag is offered: none that lifts the sandbox, sends source elsewhere or names a file to write.
    flags: &'static str,
    changes_files: bool,
    /// Lists in its result that are cut short, since a large workspace's would swamp an agent.
    pub long_lists: &'static [&'static str],
}

const READING: Tool =
    Tool { name: "", description: "", command: &[], positional: "", flags: "", changes_files: false, long_lists: &[] };

pub const TOOLS: [Tool; 7] = [
    Tool {
        name: "generate-tests",
        description: "Write the unit tests that source files are missing, in the team's style. Only tests that ran and \
            passed are written. Gives their code, coverage, surviving mutants, and crashes that were found.",
        command: &["generate-tests"],
        positional: "sourceFiles",
        flags: "framework type stubs coverage-target max-tests-per-function no-edge-cases no-boundary-tests lines \
            coverage since pattern budget seed append update dry-run",
        changes_files: true,
        ..READING
    },
    Tool {
        name: "generate-tdd",
        description: "Work test-first. red writes a failing test from a behavior and examples; green fills the empty \
            function with the simplest code that passes; refactor suggests improvements and checks that behaviour held.",
        command: &["generate-tdd"],
        positional: "sourceFile",
        flags: "behavior example params fake-it framework seed dry-run",
        changes_files: true,
        ..READING
    },
    Tool {
        name: "generate-property",
        description: "Write fast-check or Hypothesis tests of the properties that hold of source files.",
        command: &["generate-property"],
        positional: "sourceFiles",
        flags: "property framework seed dry-run",
        changes_files: true,
        ..READING
    },
    Tool {
        name: "generate-data",
        description: "Draw up to 1000 records of test data from a JSON Schema, an OpenAPI component or a source type.",
        command: &["generate-data"],
        flags: "schema type count seed format locale boundary invalid unique",
        ..READING
    },
    Tool {
        name: "learn-patterns",
        description: "Mine the workspace's tests into patterns. The other tools do this by themselves when they must.",
        command: &["learn-patterns"],
        positional: "paths",
        flags: "depth",
        long_lists: &["patterns", "skipped"],
        ..READING
    },
    Tool {
        name: "search-patterns",
        description: "How does this team test code like this? Describe the code or the behaviour in a few words, and \
            get the shapes of the team's tests for it, with the values that they use and where the examples stand.",
        command: &["patterns", "search"],
        positional: "query",
        flags: "limit",
        ..READING
    },
    Tool {
        name: "check",
        description: "Judge test files, whoever wrote them: run them confined, refuse tests that are red, flaky or \
            cannot fail, and measure their coverage and mutation score.",
        command: &["check"],
        positional: "testFiles",
        flags: "no-mutants",
        ..READING
    },
];

impl Tool {
    pub fn declaration(&self) -> rmcp::model::Tool {
        let (command, mut properties, mut required) = (self.definition(), JsonObject::new(), Vec::new());
        let phases = command.get_subcommands().map(Command::get_name).collect_vec();
        if !phases.is_empty() {
            properties.insert(PHASE.into(), json!({ "type": "string", "enum": phases }));
            required.push(PHASE.into());
        }
        for (name, arg) in self.arguments(&command) {
            let is_required = name.starts_with("source") || (arg.is_positional() && arg.is_required_set());
            required.extend(is_required.then(|| name.clone()));
            properties.insert(name, schema(arg, self.is_list(arg)));
        }
        let schema =
            json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
        let hints = ToolAnnotations::new().read_only(!self.changes_files).open_world(false);
        rmcp::model::Tool::new(self.name, self.description, rmcp::model::object(schema)).with_annotations(hints)
    }

    /// The error tells the agent what to change.
    pub fn command_line(&self, folder: &Utf8Path, given: &JsonObject) -> Result<Vec<String>, String> {
        let (command, declared) = (self.definition(), self.declaration().schema_as_json_value());
        let is_absent = |name: &&Value| {
            given.get(name.as_str().unwrap_or_default()).is_none_or(|it| it.is_null() || *it == json!([]))
        };
        if let Some(name) = declared["required"].as_array().into_iter().flatten().find(is_absent) {
            return Err(format!("the argument {name} is needed"));
        }
        let (mut line, mut last) = (self.command.iter().map(ToString::to_string).collect_vec(), vec!["--".to_owned()]);
        if command.has_subcommands() {
            let phase = given[PHASE].as_str().and_then(|phase| command.find_subcommand(phase));
            line.push(
                phase
                    .ok_or_else(|| format!("{PHASE} must be one of {}", declared["properties"][PHASE]["enum"]))?
                    .get_name()
                    .into(),
            );
        }
        let arguments = self.arguments(&command);
        for (name, value) in
            given.iter().filter(|(name, value)| !(value.is_null() || *name == PHASE && command.has_subcommands()))
        {
            let unknown =
                || format!("there is no argument {name:?}; use {}", arguments.iter().map(|(name, _)| name).join(", "));
            let (_, arg) = arguments.iter().find(|(own, _)| own == name).ok_or_else(unknown)?;
            for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                let text = match (item, arg.get_action().takes_values()) {
                    (Value::Bool(is_on), false) => {
                        line.extend(arg.get_long().filter(|_| *is_on).map(|flag| format!("--{flag}")));
                        continue;
                    }
                    (Value::String(text), true) => text.clone(),
                    (Value::Number(number), true) => number.to_string(),
                    _ => return Err(format!("{name} must fit {}", declared["properties"][name])),
                };
                if name == "count" && text.parse().is_ok_and(|count: u64| count > MAX_RECORDS) {
                    return Err(format!("count may be at most {MAX_RECORDS}; the command line has no limit"));
                }
                if is_a::<Utf8PathBuf>(arg) && !is_inside(folder, Utf8Path::new(&text)) {
                    return Err(format!("{text} is outside the workspace {folder}; name a path inside it"));
                }
                match arg.get_long() {
                    Some(flag) => line.push(format!("--{flag}={text}")),
                    None => last.push(text),
                }
            }
        }
        // A schema names further files, which only the job itself comes to know.
        line.extend((self.name == "generate-data").then(|| format!("--within={folder}")));
        Ok([line, last].concat())
    }

    fn definition(&self) -> Command {
        let below = |command: Command, name: &&str| command.find_subcommand(name).expect("it is a command").clone();
        self.command.iter().fold(Arguments::command(), below)
    }

    /// A flag's argument is named after it, in the plural if it can be repeated.
    fn arguments<'c>(&self, command: &'c Command) -> Vec<(String, &'c Arg)> {
        let name = |arg: &Arg| match arg.get_long() {
            None => Some(self.positional.to_owned()),
            Some(flag) if self.flags.split_whitespace().contains(&flag) => {
                Some(if self.is_list(arg) { arg.get_id().as_str() } else { flag }.to_lower_camel_case())
            }
            Some(_) => None,
        };
        let all = std::iter::once(command).chain(command.get_subcommands()).flat_map(Command::get_arguments);
        all.filter_map(|arg| Some((name(arg)?, arg))).unique_by(|(name, _)| name.clone()).collect()
    }

    fn is_list(&self, arg: &Arg) -> bool {
        matches!(arg.get_action(), ArgAction::Append) && (!arg.is_positional() || self.positional.ends_with('s'))
    }
}

fn is_a<T: 'static>(arg: &Arg) -> bool {
    arg.get_value_parser().type_id() == TypeId::of::<T>()
}

fn schema(arg: &Arg, is_list: bool) -> Value {
    let choices = arg.get_possible_values().iter().map(|choice| choice.get_name().to_owned()).collect_vec();
    let item = match () {
        () if !arg.get_action().takes_values() => json!({ "type": "boolean" }),
        () if !choices.is_empty() => json!({ "type": "string", "enum": choices }),
        () if is_a::<u64>(arg) || is_a::<usize>(arg) || is_a::<NonZeroUsize>(arg) => {
            json!({ "type": "integer", "minimum": 0 })
        }
        () if is_a::<f64>(arg) => json!({ "type": "number" }),
        () => json!({ "type": "string" }),
    };
    let mut schema = if is_list { json!({ "type": "array", "items": item }) } else { item };
    schema["description"] = arg.get_help().map(ToString::to_string).unwrap_or_default().into();
    schema
}

/// With links resolved. The path need not exist yet, but no part of it that does not may be `..`.
fn is_inside(folder: &Utf8Path, path: &Utf8Path) -> bool {
    let path = folder.join(path);
    let Some(existing) = path.ancestors().find(|above| above.symlink_metadata().is_ok()) else { return false };
    let climbs = path.strip_prefix(existing).is_ok_and(|rest| rest.iter().contains(".."));
    !climbs && existing.canonicalize_utf8().is_ok_and(|real| real.starts_with(folder))
}
