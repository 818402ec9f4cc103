//! The JSON that passes between the engine and a probe, and what the engine makes of a probe's facts.

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::case::{Float, Item, SeqKind};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::instrument::SiteId;
use crate::runner::launch::Launch;
use crate::runner::{
    Call, ClassName, Compared, Detail, Import, Instance, MapKind, Observation, Outcome, Program, Thrown, Touch, Value,
    Watched,
};
use crate::sandbox::Effect;

/// The file name of a program's own text.
const PROGRAM: &str = "<program>";

pub(in crate::runner) fn import(import: &Import) -> Json {
    let member = match &import.item {
        Item::Named(name) => Some(name.as_str()),
        Item::Default => Some("default"),
        Item::Whole => None,
    };
    json!({ "name": import.name, "specifier": import.specifier, "member": member, "required": import.required })
}

/// With `waits`, the probe pauses after each program. A batch that `resumes` on the modules of the last begins with a tab,
/// so that a fork can decline any other after one byte, and leave the rest to its parent.
pub(in crate::runner) fn batch(programs: &[&Program], waits: bool, resumes: bool) -> Vec<u8> {
    let describe = |program: &&Program| {
        json!({
            "imports": program.imports.iter().map(import).collect_vec(),
            "fixtures": program.fixtures,
            "isAsync": program.is_async,
            "steps": program.steps,
            "before": program.before,
            "after": program.after,
            "full": program.detail == Detail::Full,
            "mutant": program.mutant.map_or(-1, i64::from),
            "isTraced": program.is_traced,
            "waits": waits,
        })
    };
    let batch = json!({ "programs": programs.iter().map(describe).collect::<Json>(), "resumes": resumes });
    format!("{}{batch}\n", if resumes { '\t' } else { ' ' }).into_bytes()
}

#[derive(Deserialize)]
pub(in crate::runner) struct Envelope {
    #[serde(flatten)]
    pub message: Message,
    /// The probe goes on when it gets a byte.
    pub wait: bool,
}

#[derive(Deserialize)]
#[serde(tag = "say", rename_all = "lowercase")]
pub(in crate::runner) enum Message {
    /// The runner has started, and the subject's import is next.
    Hello {
        pid: u32,
    },
    Imported,
    Unimportable {
        error: String,
    },
    /// The project's own hooks or fixtures fail.
    Broken {
        error: String,
    },
    /// A program's import is next, for the first time.
    Loading {
        specifier: String,
    },
    /// A program is next, and the effects so far are not its own.
    Started,
    Result(Box<Report>),
    /// The batch is over, or the fork that ran it has died.
    Done {
        stopped: Option<String>,
    },
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(in crate::runner) struct Report {
    invalid: Option<String>,
    stopped: Option<String>,
    out_of_fuel: bool,
    threw: Option<Throw>,
    set_up_sites: Vec<SiteId>,
    action_sites: Vec<SiteId>,
    before: Vec<Json>,
    after: Vec<Json>,
    compared: Vec<(Json, Json)>,
    /// A site, and its parameters' names and values.
    calls: Vec<(SiteId, Vec<(String, Json)>)>,
    asked: Vec<(usize, String)>,
    env: Vec<String>,
    touched: Vec<String>,
    /// The paths that it looked for, and whether each existed.
    paths: Vec<(Utf8PathBuf, bool)>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Throw {
    step: usize,
    class: Json,
    message: Option<String>,
    /// The file in which the error was made. A value that is no error has none.
    origin: Option<Utf8PathBuf>,
    by_interpreter: bool,
    /// It passed through a `throw` in the instrumented module.
    raised: bool,
}

impl Report {
    pub fn observation(self, launch: &Launch, program: Option<&Program>, effects: Vec<Effect>) -> Observation {
        let decoder = Decoder { own_path: &|path| launch.replica.own_path(path).map(Into::into) };
        let touched = self.touches(launch);
        let outcome = match (self.invalid, self.stopped, self.threw) {
            (Some(reason), ..) => Outcome::Invalid(launch.tidy(&reason)),
            _ if self.out_of_fuel => Outcome::OutOfFuel,
            (_, Some(reason), _) => Outcome::Stopped(launch.tidy(&reason)),
            (.., Some(throw)) => Outcome::Threw { step: throw.step, error: decoder.thrown(throw, program) },
            _ => Outcome::Completed,
        };
        let compare =
            |(left, right): &(Json, Json)| Compared { left: decoder.value(left), right: decoder.value(right) };
        let call = |(site, params): (SiteId, Vec<(String, Json)>)| Call {
            site,
            params: params.into_iter().map(|(name, value)| (name, decoder.value(&value))).collect(),
        };
        Observation {
            outcome,
            calls: self.calls.into_iter().map(call).collect(),
            asked: self.asked,
            sites: self.set_up_sites.iter().chain(&self.action_sites).copied().sorted().dedup().collect(),
            action_sites: self.action_sites.into_iter().sorted().collect(),
            before: self.before.iter().map(|value| decoder.value(value)).collect(),
            after: self.after.iter().map(|value| decoder.value(value)).collect(),
            compared: self.compared.iter().map(compare).collect(),
            effects,
            touched,
        }
    }

    fn touches(&self, launch: &Launch) -> Vec<Touch> {
        let named = self.touched.iter().filter_map(|name| match name.as_str() {
            "home" => Some(Touch::Home),
            "removal" => Some(Touch::Removal),
            "console.error" => Some(Touch::Console("error")),
            "console.warn" => Some(Touch::Console("warn")),
            "lingering" => Some(Touch::Lingering),
            "clock" => Some(Touch::Clock),
            "date" => Some(Touch::Date),
            "random" => Some(Touch::Random),
            "pending" => Some(Touch::Pending),
            _ => None,
        });
        let paths = self.paths.iter().filter_map(|(path, exists)| {
            if path.starts_with(&launch.home) {
                return Some(Touch::Home);
            }
            let own = launch.replica.own_path(path);
            let is_ours = path.starts_with(&launch.temporary) || (*exists && own.is_some());
            (!is_ours).then(|| Touch::ForeignPath(own.unwrap_or(path).into()))
        });
        let mut touches = Vec::new();
        for touch in self.env.iter().cloned().map(Touch::Env).chain(named).chain(paths) {
            if !touches.contains(&touch) {
                touches.push(touch);
            }
        }
        touches
    }
}

/// What the assertions of a file that has ended noted.
pub(in crate::runner) fn watched(launch: &Launch) -> Vec<Watched> {
    let decoder = Decoder { own_path: &|path| launch.replica.own_path(path).map(Into::into) };
    let file = Some(launch.channel.join("watched.jsonl")).filter(|file| file.is_file());
    let text = file.and_then(|file| std::fs::read_to_string(file).ok()).unwrap_or_default();
    let read = |line: &str| {
        let (id, failure, actual, expected): (_, Option<String>, Json, Json) = serde_json::from_str(line).ok()?;
        let failure = failure.map(|failure| launch.tidy(&failure));
        Some(Watched { id, failure, actual: decoder.values(&actual)?.pop(), expected: decoder.values(&expected)? })
    };
    text.lines().filter_map(read).collect()
}

pub(crate) struct Decoder<'d> {
    pub own_path: &'d dyn Fn(&Utf8Path) -> Option<Utf8PathBuf>,
}

impl Decoder<'_> {
    fn thrown(&self, throw: Throw, program: Option<&Program>) -> Thrown {
        let steps = program.map_or(&[][..], |program| &program.steps);
        let (injected, is_own) = match &throw.origin {
            Some(origin) => (origin == PROGRAM, throw.raised || (self.own_path)(origin).is_some()),
            // Only code throws a value that is no error, and nothing tells whose.
            None => {
                (!throw.raised && steps.iter().any(|step| ["throw ", "eject"].iter().any(|it| step.contains(it))), true)
            }
        };
        Thrown {
            class: self.class(&throw.class).unwrap_or(ClassName { name: String::new(), module: None, file: None }),
            message: throw.message,
            deliberate: !throw.by_interpreter && !injected && is_own,
            injected: !throw.by_interpreter && injected,
        }
    }

    pub fn class(&self, json: &Json) -> Option<ClassName> {
        let file = json[2].as_str().and_then(|file| (self.own_path)(Utf8Path::new(file)));
        Some(ClassName { name: text(&json[0])?, module: text(&json[1]), file })
    }

    /// A scalar is itself, and anything else a list that opens with its kind.
    pub fn value(&self, json: &Json) -> Value {
        match json {
            Json::Null => Some(Value::Null),
            Json::Bool(value) => Some(Value::Bool(*value)),
            Json::Number(number) => number.as_i64().map(Value::Int),
            Json::String(text) => Some(Value::Text(text.clone())),
            _ => self.tagged(json),
        }
        .unwrap_or(Value::Unavailable)
    }

    fn values(&self, json: &Json) -> Option<Vec<Value>> {
        each(json, |item| Some(self.value(item)))
    }

    fn tagged(&self, json: &Json) -> Option<Value> {
        let (first, second) = (&json[1], &json[2]);
        let sequence = |kind| Some(Value::Seq { kind, len: count(first)?, items: self.values(second)? });
        let map = |kind| {
            let entries = self.values(second)?.into_iter().zip(self.values(&json[3])?).collect();
            Some(Value::Map { kind, len: count(first)?, entries })
        };
        Some(match json[0].as_str()? {
            "undefined" => Value::Undefined,
            "float" => Value::Float(Float(first.as_str()?.parse().ok()?)),
            "bigint" => Value::BigInt(text(first)?),
            "ill" => Value::IllFormedText(each(first, count)?),
            "long" => Value::LongText { len: count(first)? },
            "bytes" => Value::Bytes(each(first, count)?),
            "list" => sequence(SeqKind::List)?,
            "tuple" => sequence(SeqKind::Tuple)?,
            "set" => sequence(SeqKind::Set)?,
            "literal" => map(MapKind::Literal)?,
            "map" => map(MapKind::Map)?,
            "date" => Value::Date(text(first)),
            "enum" => Value::EnumMember { class: self.class(first)?, name: text(second)? },
            "class" => Value::Class(self.class(first)?),
            "function" => Value::Function { arity: count(first)? },
            "spy" => Value::Spy { count: count(first)?, calls: each(second, |call| self.values(call))? },
            "ref" => Value::Reference(count(first)?),
            "awaitable" => Value::Awaitable,
            "iterator" => Value::Iterator { is_async: first.as_bool()? },
            "instance" => Value::Instance(Box::new(Instance {
                class: self.class(first)?,
                bases: each(second, text)?,
                fields: each(&json[3], text)?.into_iter().zip(self.values(&json[4])?).collect(),
                text: text(&json[5]),
                repr: text(&json[6]),
                contents: self.values(&json[7])?.pop(),
            })),
            _ => return None,
        })
    }
}

fn text(json: &Json) -> Option<String> {
    json.as_str().map(Into::into)
}

fn count<T: TryFrom<u64>>(json: &Json) -> Option<T> {
    json.as_u64()?.try_into().ok()
}

fn each<T>(json: &Json, read: impl FnMut(&Json) -> Option<T>) -> Option<Vec<T>> {
    json.as_array()?.iter().map(read).collect()
}
