//! What a command may do, in the language of `sandbox-exec`. Of the rules that match, the last one counts.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::sandbox::Command;
use crate::sandbox::folders::{Folders, real};

const SYSTEM: [&str; 13] = [
    "/usr",
    "/bin",
    "/sbin",
    "/opt",
    "/nix",
    "/dev",
    "/System/Library",
    "/System/Cryptexes",
    "/System/Volumes/Preboot",
    "/Library",
    "/Applications/Xcode.app",
    "/private/etc",
    "/private/var/db",
];

/// What is logged with `tag` is an effect.
pub fn of(command: &Command, folders: &Folders, ports: &[u16], tag: &str) -> String {
    let given = command.readable.iter().chain([&command.program]).map(|path| real(path.as_std_path()));
    let readable = below(&SYSTEM.iter().map(PathBuf::from).chain(given).collect_vec());
    let (writable, disposable) = (below(&folders.writable), below(&folders.disposable));
    let ports = ports.iter().map(|port| format!(r#" (remote tcp "localhost:{port}")"#)).join("");
    let told = format!(r#"(with message "{tag}")"#);
    format!(
        r#"(version 1)
(deny default (with no-log))
(allow process-fork sysctl-read file-read-metadata)
(allow process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow process-exec (with report) {told})
(allow file-read* file-map-executable (literal "/") (subpath "/private/var/select") {readable} {writable})
(deny file-write* network-outbound signal {told})
(allow signal (target same-sandbox))
(allow file-write* (with report) {told} {writable})
(allow file-write* {disposable})
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow network-bind network-inbound (local ip "localhost:*") {writable})
(allow network-outbound {writable}{ports})
(deny network-outbound (with no-log) (literal "/private/var/run/syslog"))
"#
    )
}

/// A rule with no filter would match everything, so there is always one.
fn below(folders: &[PathBuf]) -> String {
    let filter = |folder: &Path| {
        format!(r#"(subpath "{}")"#, folder.to_string_lossy().replace('\\', r"\\").replace('"', r#"\""#))
    };
    std::iter::once(r#"(literal "/dev/null")"#.into()).chain(folders.iter().map(|folder| filter(folder))).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_text_and_no_folder_grants_nothing() {
        let folders = Folders { writable: vec![r#"/a\") (subpath "/"#.into()], disposable: Vec::new() };
        let profile = of(&Command::default(), &folders, &[5432], "tag");
        assert!(profile.contains(r#"(subpath "/a\\\") (subpath \"/")"#), "{profile}");
        assert!(profile.contains("(allow file-write* (literal \"/dev/null\"))\n"), "{profile}");
        assert!(profile.contains(r#"(remote tcp "localhost:5432")"#), "{profile}");
    }
}
