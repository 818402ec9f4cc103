//! Reads a command's effects from the system's log, which tells them in order, but late.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use super::SANDBOX_EXEC;
use crate::sandbox::group::Group;
use crate::sandbox::{Effect, lock};
use crate::{Error, Result};

/// The stream misses what is logged before it has begun, so a mark is made again after this long.
const PATIENCE: Duration = Duration::from_millis(250);
const ATTEMPTS: u32 = 20;
const MARK: &str = "/precedent-mark-";

pub struct Journal {
    tag: String,
    reading: Mutex<Reading>,
}

struct Reading {
    effects: Receiver<Effect>,
    marks: u64,
    /// The first program that starts is the command itself.
    has_started: bool,
}

impl Journal {
    /// The stream ends with the group.
    pub fn open(group: &Group, tag: String) -> Result<Self> {
        let (output, writer) = std::io::pipe()?;
        let mut log = Command::new("/usr/bin/log");
        log.args(["stream", "--style", "ndjson", "--predicate", &format!("eventMessage CONTAINS \"{tag}\"")]);
        log.stdin(Stdio::null()).stdout(writer).stderr(Stdio::null()).process_group(group.id.as_raw()).spawn()?;
        drop(log);
        let (sender, effects) = mpsc::channel();
        let mut told =
            BufReader::new(output).lines().map_while(std::io::Result::ok).filter_map(|line| effect_in(&line));
        std::thread::Builder::new()
            .name("sandbox-journal".into())
            .spawn(move || told.try_for_each(|it| sender.send(it)))?;
        let journal = Self { tag, reading: Mutex::new(Reading { effects, marks: 0, has_started: false }) };
        journal.until_now().ok_or_else(|| Error::Environment("the system's log does not tell of denials".into()))?;
        Ok(journal)
    }

    /// Where the log has fallen silent, nothing may pass for harmless.
    pub fn effects(&self) -> Vec<Effect> {
        self.until_now().unwrap_or_else(|| vec![Effect::Network("something that the system's log did not tell".into())])
    }

    /// Has a write of its own denied, and reads up to that.
    fn until_now(&self) -> Option<Vec<Effect>> {
        let profile = format!(r#"(version 1) (allow default) (deny file-write-create (with message "{}"))"#, self.tag);
        let (mut reading, mut effects) = (lock(&self.reading), Vec::new());
        reading.marks += 1;
        let mark = format!("{MARK}{}", reading.marks);
        for _ in 0..ATTEMPTS {
            Command::new(SANDBOX_EXEC)
                .args(["-p", &profile, "/bin/mkdir", &format!("/private/tmp{mark}")])
                .output()
                .ok()?;
            while let Ok(effect) = reading.effects.recv_timeout(PATIENCE) {
                match effect {
                    Effect::Change(path) if path.as_str().ends_with(&mark) => return Some(effects),
                    Effect::Change(path) if path.as_str().contains(MARK) => {}
                    Effect::Spawn(_) if !std::mem::replace(&mut reading.has_started, true) => {}
                    effect => effects.push(effect),
                }
            }
        }
        None
    }
}

/// An entry's message reads `Sandbox: node(51) deny(1) file-write-create /a/b`, and then has the tag on a line of its own.
fn effect_in(line: &str) -> Option<Effect> {
    let entry: serde_json::Value = serde_json::from_str(line).ok()?;
    let (report, _tag) = entry["eventMessage"].as_str()?.rsplit_once('\n')?;
    let (_, deed) = report.split_once(") deny(").or_else(|| report.split_once(") allow"))?;
    let mut words = deed.splitn(3, ' ').skip(1);
    let (operation, target) = (words.next()?, words.next().unwrap_or_default());
    Some(match operation {
        "signal" => Effect::Signal,
        _ if operation.starts_with("process-exec") => Effect::Spawn(target.into()),
        _ if operation.starts_with("file-write") => Effect::Change(target.into()),
        _ => Effect::Network(target.trim_start_matches("remote:").replace("*:", "0.0.0.0:")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_entry_is_an_effect() {
        let read =
            |report: &str| effect_in(&serde_json::json!({ "eventMessage": format!("{report}\ntag") }).to_string());
        assert_eq!(read("Sandbox: node(5) deny(1) file-write-create /a b"), Some(Effect::Change("/a b".into())));
        assert_eq!(read("Sandbox: sh(5) allow process-exec* /bin/rm"), Some(Effect::Spawn("/bin/rm".into())));
        assert_eq!(read("2 duplicate reports for Sandbox: sh(5) deny(1) signal"), Some(Effect::Signal));
        let port = read("Sandbox: Python(5) deny(1) network-outbound remote:*:5432").unwrap();
        assert_eq!(port.allow_line().unwrap(), r#"sandbox.allow = ["localhost:5432"]"#);
        assert_eq!(effect_in("Filtering the log data using a predicate"), None);
    }
}
