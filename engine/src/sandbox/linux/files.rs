//! Which paths a command may read and change, as a Landlock ruleset.

use std::fs;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};

use crate::sandbox::Command;
use crate::sandbox::folders::{Folders, real};
use crate::{Error, Result};

/// An older kernel enforces the part of this that it knows, and the supervisor the rest.
const LANDLOCK: ABI = ABI::V9;

/// Landlock keeps the environment and memory of outside processes closed, though `/proc` is readable.
/// `resolv.conf` is often a link into `/run`.
const SYSTEM: [&str; 15] = [
    "/usr",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/bin",
    "/sbin",
    "/etc",
    "/etc/resolv.conf",
    "/opt",
    "/nix",
    "/gnu",
    "/snap",
    "/sys",
    "/proc",
];
/// Writing to these changes nothing.
const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

impl Folders {
    pub fn ruleset(&self, command: &Command) -> Result<OwnedFd> {
        let home = dirs::home_dir().map(|home| real(&home));
        let system = SYSTEM.iter().flat_map(|folder| without(real(Path::new(folder)), home.as_deref()));
        let readable = system.chain(command.readable.iter().chain([&command.program]).map(PathBuf::from));
        let build = || -> Result<Option<OwnedFd>, RulesetError> {
            let ruleset = Ruleset::default()
                .handle_access(AccessFs::from_all(LANDLOCK))?
                .scope(Scope::from_all(LANDLOCK))?
                .create()?
                .add_rules(path_beneath_rules(readable, AccessFs::from_read(LANDLOCK)))?
                .add_rules(path_beneath_rules(DEVICES, AccessFs::from_all(LANDLOCK)))?
                .add_rules(path_beneath_rules(&self.writable, AccessFs::from_all(LANDLOCK)))?;
            Ok(ruleset.into())
        };
        build()
            .map_err(|error| Error::Environment(format!("Landlock refused its rules: {error}")))?
            .ok_or_else(|| Error::Environment("Landlock is not enabled".into()))
    }
}

pub fn is_device(path: &Path) -> bool {
    DEVICES.iter().any(|device| path == Path::new(device))
}

/// Paths that cover `folder` but not `home`, which may be such as `/opt/app`. Landlock has no rule that takes away.
fn without(folder: PathBuf, home: Option<&Path>) -> Vec<PathBuf> {
    match home {
        Some(home) if home == folder => Vec::new(),
        Some(inner) if inner.starts_with(&folder) => {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            entries.filter(|entry| !entry.is_symlink()).flat_map(|entry| without(entry, home)).collect()
        }
        _ => vec![folder],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::tests::Site;

    #[test]
    fn a_home_inside_a_system_folder_is_left_out() {
        let site = Site::new();
        let path = |name| site.path(name).into_std_path_buf();
        std::os::unix::fs::symlink(path("work/tmp"), path("work/link")).unwrap();
        let mut covered = without(path(""), Some(&path("work/tmp")));
        covered.sort();
        assert_eq!(covered, [path("outside"), path("shown")]);
    }
}
