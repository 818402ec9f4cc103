//! Starts the runner on one file of a shadow, confined, in surroundings of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::workspace::Framework;

use super::adapter::{self, Invocation, Purpose};
use super::shadow::{Replica, dotenv, scratch};
use super::toolchain::{below, up_to};
use super::{Project, Surroundings};
use crate::Result;
use crate::sandbox::{Command, Confined, Effect};

/// A zone by name and by rule, for machines without the zone database, and a locale.
const PLACES: [(&str, &str, &str); 4] = [
    ("UTC", "UTC0", "en_US"),
    ("Pacific/Kiritimati", "<+14>-14", "de_DE"),
    ("Pacific/Pago_Pago", "SST11", "sv_SE"),
    ("Asia/Kathmandu", "<+0545>-5:45", "tr_TR"),
];
/// More than a year, and it changes the month, the weekday and the hour too.
const CLOCK_STEP_SECONDS: u64 = 401 * 86_400 + 7 * 3600 + 23 * 60;

type Environment = BTreeMap<String, String>;

impl Surroundings {
    pub(super) fn clock_shift(&self) -> u64 {
        self.place() as u64 * CLOCK_STEP_SECONDS
    }

    fn place(&self) -> usize {
        self.variant.checked_sub(1).map_or(0, |variant| 1 + variant as usize % (PLACES.len() - 1))
    }
}

/// The folders of one process. Dropping it removes them.
pub(super) struct Launch {
    pub replica: Arc<Replica>,
    pub home: Utf8PathBuf,
    pub temporary: Utf8PathBuf,
    /// For the pipes and the report.
    pub channel: Utf8PathBuf,
    pub cwd: Utf8PathBuf,
    pub folder: Utf8PathBuf,
}

impl Launch {
    pub fn new(replica: &Arc<Replica>) -> Result<Self> {
        let folder = replica.new_folder();
        let [home, temporary, channel] = ["home", "tmp", "channel"].map(|name| folder.join(name));
        [&home, &temporary, &channel].into_iter().try_for_each(fs_err::create_dir_all)?;
        let cwd = below(&replica.root, &replica.project.package.runner_dir);
        // Vitest would make it for its cache, which must not pass for a test's doing.
        if replica.project.framework == Framework::Vitest {
            fs_err::create_dir_all(cwd.join("node_modules"))?;
        }
        Ok(Self { replica: Arc::clone(replica), home, temporary, channel, cwd, folder })
    }

    pub fn report(&self) -> Utf8PathBuf {
        self.channel.join("report.json")
    }

    /// A folder that does not exist. By trying to write there, the runner marks a place in the list of effects.
    pub fn marks(&self) -> Utf8PathBuf {
        self.folder.join("marks")
    }

    pub fn spawn(&self, purpose: Purpose, test_file: &Utf8Path, surroundings: &Surroundings) -> Result<Confined> {
        let Replica { project, root, runtime, cache, .. } = &*self.replica;
        let Project { framework, package, toolchain, .. } = &**project;
        self.replica.mask_secrets(surroundings.variant)?;
        let test_file = root.join(test_file);
        let invocation = Invocation {
            purpose,
            version: toolchain.version,
            test_file: &test_file,
            report: &self.report(),
            runtime,
            cache,
            temporary: &self.temporary,
            own: if package.framework == *framework { &package.runner_args } else { &[] },
        };
        let mut env = self.environment(surroundings);
        env.insert("PRECEDENT_TEST_FILE".into(), test_file.to_string());
        if purpose == Purpose::Rounds {
            env.insert("PRECEDENT_ROUNDS".into(), "1".into());
        }
        if purpose == Purpose::Joint {
            env.insert("PRECEDENT_JOINT".into(), self.channel.join("joint.json").into());
        }
        if purpose != Purpose::Report && *framework == Framework::Jest {
            env.insert("PRECEDENT_UNCHECKED".into(), "1".into());
        }
        let args = [toolchain.entry.clone(), adapter::arguments(*framework, &invocation)].concat();
        self.confine(&toolchain.interpreter, args, self.cwd.clone(), env)
    }

    /// Starts a formatter, a linter or a type checker in one of the workspace's folders.
    pub fn spawn_tool(&self, program: &Utf8Path, args: Vec<String>, folder: &Utf8Path) -> Result<Confined> {
        let Replica { project, root, .. } = &*self.replica;
        let (mut env, cwd) = (self.environment(&Surroundings::default()), below(root, folder));
        // Those are for the runner. To mypy, what is on `PYTHONPATH` is a dependency, and not the project.
        env.retain(|name, _| !matches!(name.as_str(), "NODE_OPTIONS" | "PYTHONPATH"));
        let roots = project.package.import_roots.iter().map(|folder| below(root, folder)).join(":");
        env.extend([("MYPYPATH".into(), roots), ("PWD".into(), cwd.to_string())]);
        self.confine(program, args, cwd, env)
    }

    fn confine(&self, program: &Utf8Path, args: Vec<String>, cwd: Utf8PathBuf, env: Environment) -> Result<Confined> {
        let Replica { project, root, cache, .. } = &*self.replica;
        let disposable = vec![self.temporary.clone(), self.channel.clone(), cache.clone()];
        let command = Command {
            program: program.into(),
            args,
            cwd,
            env,
            readable: self.replica.readable(),
            writable: disposable.iter().chain([root, &self.home]).cloned().collect(),
            disposable,
        };
        // The sandbox would put a granted value in place of ours, which holds it already.
        let mut settings = project.sandbox.clone();
        settings.env.retain(|name, _| !matches!(name.as_str(), "NODE_OPTIONS" | "PYTHONPATH"));
        Confined::spawn(&command, &settings)
    }

    fn environment(&self, surroundings: &Surroundings) -> Environment {
        let Replica { project, root, runtime, cache, .. } = &*self.replica;
        let Project { framework, package, toolchain, sandbox, layout, .. } = &**project;
        let variant = surroundings.variant;
        let (zone, rule, locale) = PLACES[surroundings.place()];
        let is_python = framework.language() == Language::Python;
        let knows_zone = !is_python || Utf8Path::new("/usr/share/zoneinfo").join(zone).exists();
        let tools = up_to(root, &self.cwd).map(|folder| folder.join("node_modules/.bin")).filter(|it| it.is_dir());
        let tools = tools.chain(toolchain.interpreter.parent().map(Into::into)).join(":");
        let mut env = BTreeMap::new();
        env.extend(surroundings.decoys.iter().map(|name| (name.clone(), dotenv::stand_in("", variant))));
        let mut set = |name: &str, value: &dyn ToString| env.insert(name.to_owned(), value.to_string());
        set("PATH", &format!("{tools}:/usr/local/bin:/usr/bin:/bin"));
        set("HOME", &self.home);
        set("PWD", &self.cwd);
        set("TMPDIR", &self.temporary);
        set("USER", &format!("user{variant}"));
        set("TZ", if knows_zone { &zone } else { &rule });
        set("LANG", &format!("{locale}.UTF-8"));
        set("PRECEDENT_CHANNEL", &self.channel);
        set("PRECEDENT_REPORT", &self.report());
        set("PRECEDENT_MARKS", &self.marks());
        set("PRECEDENT_RUNNER_MAJOR", &toolchain.version.0);
        let own = |name: &str| {
            let scripted = package.runner_env.iter().find(|(key, _)| key == name).map(|(_, value)| value);
            sandbox.env.get(name).or(scripted).cloned()
        };
        if is_python {
            // Python fails on a locale that the machine lacks, where Node carries its own.
            set("LC_ALL", &"C.UTF-8");
            set("PYTHONHASHSEED", &variant);
            set("HYPOTHESIS_STORAGE_DIRECTORY", &self.temporary.join("hypothesis"));
            if toolchain.lacks_bytecode {
                set("PYTHONPYCACHEPREFIX", &cache.join("bytecode"));
            }
        } else {
            set("NODE_COMPILE_CACHE", &cache.join("node"));
        }
        env.extend(package.runner_env.iter().cloned());
        if is_python {
            let copied =
                |entry: &Utf8PathBuf| entry.strip_prefix(&layout.root).map_or(entry.clone(), |it| below(root, it));
            let roots = package.import_roots.iter().map(|folder| below(root, folder));
            let path = roots.chain(toolchain.search_path.iter().map(copied)).chain([runtime.clone()]);
            env.insert("PYTHONPATH".into(), path.map(String::from).chain(own("PYTHONPATH")).unique().join(":"));
        } else {
            let preload = serde_json::Value::from(runtime.join("preload.cjs").as_str());
            env.insert(
                "NODE_OPTIONS".into(),
                format!("--require {preload} {}", own("NODE_OPTIONS").unwrap_or_default()),
            );
        }
        env
    }

    /// Whether an effect is the code's, and not the upkeep of the interpreter or the runner.
    pub fn counts(&self, effect: &Effect) -> bool {
        match effect {
            Effect::Change(path) => {
                let in_cache = |(above, name)| above == "node_modules" && str::starts_with(name, '.');
                !path.iter().any(|part| part == "__pycache__") && !path.iter().tuple_windows().any(in_cache)
            }
            // `ctypes` asks ldconfig where a library is, as when trio is imported. A change by either would count.
            Effect::Spawn(program) => {
                program.file_name() != Some("esbuild")
                    && !["/sbin/ldconfig", "/usr/sbin/ldconfig"].contains(&program.as_str())
            }
            Effect::Network(_) | Effect::Signal => true,
        }
    }

    /// What a runner printed, without colours, stack frames and scratch paths.
    pub fn tidy(&self, text: &str) -> String {
        let plain = self.replica.unshadow(&without_colours(text));
        let is_frame = |line: &str| line.starts_with(' ') && line.trim_start().starts_with("at ");
        let lines = plain.lines().filter(|line| !line.trim().is_empty() && !is_frame(line)).collect_vec();
        let kept = match lines.len() {
            ..=40 => lines.join("\n"),
            count => [&lines[..15], &["…"], &lines[count - 24..]].concat().join("\n"),
        };
        kept.replace(self.folder.as_str(), "<scratch>").replace(self.replica.scratch.path.as_str(), "<scratch>")
    }
}

pub(super) fn without_colours(text: &str) -> String {
    let mut pieces = text.split('\x1b');
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |(_, rest)| rest));
    [first].into_iter().chain(rest).join("")
}

impl Drop for Launch {
    fn drop(&mut self) {
        scratch::remove(self.folder.as_std_path());
    }
}
