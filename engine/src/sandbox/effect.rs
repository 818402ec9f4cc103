//! What confined code tried to do, and the setting that would allow it.

use std::fmt;
use std::net::SocketAddr;
use std::sync::{Mutex, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use indexmap::IndexSet;

use super::lock;

/// Distinct effects kept between two calls of `take`.
const MAX_EFFECTS: usize = 10_000;

/// Something that a test must not do when it runs unconfined.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Effect {
    /// It made, wrote, renamed, removed or changed the mode of this absolute path, or tried to.
    Change(Utf8PathBuf),
    /// It turned to an address where no server of its own listens.
    Network(String),
    /// It signalled a process that is not its own.
    Signal,
    /// It started this program, or tried to.
    Spawn(Utf8PathBuf),
}

impl Effect {
    /// The line of `precedent.toml` that grants this, where one does.
    pub fn allow_line(&self) -> Option<String> {
        let grant = match self {
            Self::Change(path) => grantable(path)?,
            Self::Network(address) if address.starts_with('/') => grantable(Utf8Path::new(address))?,
            Self::Network(address) => {
                let address: SocketAddr = address.parse().ok()?;
                let ip = address.ip().to_canonical();
                let local = (ip.is_loopback() || ip.is_unspecified()) && !is_dns(address);
                local.then(|| format!("localhost:{}", address.port()))?
            }
            Self::Signal | Self::Spawn(_) => return None,
        };
        Some(format!("sandbox.allow = [{}]", toml::Value::String(grant)))
    }
}

/// Making or removing a file takes a grant of its folder, and only a folder that exists can be granted.
fn grantable(path: &Utf8Path) -> Option<String> {
    path.ancestors().find(|folder| folder.is_dir()).filter(|folder| folder.parent().is_some()).map(Utf8Path::to_string)
}

pub(super) fn is_dns(address: SocketAddr) -> bool {
    address.port() == 53
}

/// Reads on from a subject: "the import tried to change /etc/hosts".
impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The code chose these names, so they may hold terminal escapes.
        let plain = |text: &str| text.replace(char::is_control, "\u{fffd}");
        match self {
            Self::Change(path) => write!(f, "tried to change {}", plain(path.as_str())),
            Self::Network(address) if address.parse().is_ok_and(is_dns) => write!(f, "tried to look up a host name"),
            Self::Network(address) => write!(f, "tried to reach {}", plain(address)),
            Self::Signal => write!(f, "tried to signal a process that is not its own"),
            Self::Spawn(program) => write!(f, "tried to start {}", plain(program.as_str())),
        }
    }
}

/// The effects of one command that nobody has taken yet, in the order of their first attempt.
#[derive(Default)]
pub(super) struct Effects {
    seen: Mutex<IndexSet<Effect>>,
    /// Where a system tells of effects only later: waits for all those so far.
    pub late: OnceLock<Box<dyn Fn() -> Vec<Effect> + Send + Sync>>,
}

impl Effects {
    pub fn record(&self, effect: Effect) {
        let mut effects = lock(&self.seen);
        if effects.len() < MAX_EFFECTS {
            effects.insert(effect);
        }
    }

    pub fn withdraw(&self, effect: &Effect) {
        lock(&self.seen).shift_remove(effect);
    }

    pub fn take(&self) -> Vec<Effect> {
        self.late.get().into_iter().flat_map(|late| late()).for_each(|effect| self.record(effect));
        lock(&self.seen).drain(..).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn says_what_was_tried_and_what_grants_it() {
        let check = |effect: Effect, text: &str, grant: Option<&str>| {
            assert_eq!(effect.to_string(), format!("tried to {text}"));
            assert_eq!(effect.allow_line(), grant.map(|grant| format!("sandbox.allow = [\"{grant}\"]")));
        };
        let network = |address: &str| Effect::Network(address.into());
        check(Effect::Change("/usr/no such/a\x1b".into()), "change /usr/no such/a\u{fffd}", Some("/usr"));
        check(Effect::Change("/no such".into()), "change /no such", None);
        check(network("[::1]:5432"), "reach [::1]:5432", Some("localhost:5432"));
        check(network("/usr/db.sock"), "reach /usr/db.sock", Some("/usr"));
        check(network("192.0.2.1:443"), "reach 192.0.2.1:443", None);
        check(network("127.0.0.53:53"), "look up a host name", None);
        check(Effect::Spawn("/usr/bin/git".into()), "start /usr/bin/git", None);
    }
}
