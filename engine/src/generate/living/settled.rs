//! Remembers that a module has all the tests that a run can find, until something that bears on them changes.

use camino::Utf8PathBuf;
use precedent_corpus::source::Sources;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::generate::targets::Target;

pub fn is_settled(sources: &Sources, target: &Target) -> bool {
    std::fs::read_to_string(note(sources, target)).is_ok_and(|known| known == state(sources, target, None))
}

/// `written` is the file that the run has just made or changed. A note that is lost or cut short only costs a search.
pub fn settle(sources: &Sources, target: &Target, written: Option<&Utf8PathBuf>) {
    let note = note(sources, target);
    let _ = std::fs::create_dir_all(note.with_file_name(""));
    let _ = std::fs::write(note, state(sources, target, written));
}

pub fn unsettle(sources: &Sources, target: &Target) {
    let _ = std::fs::remove_file(note(sources, target));
}

fn note(sources: &Sources, target: &Target) -> Utf8PathBuf {
    sources.workspace.root.join(format!(".precedent/settled/{:016x}", xxh3_64(target.path.as_str().as_bytes())))
}

/// Stands for the module, what it imports, its own tests, and what the run was asked.
fn state(sources: &Sources, target: &Target, written: Option<&Utf8PathBuf>) -> String {
    let imported = sources.reachable_from(&target.path);
    let own = target.own.iter().map(|file| &file.path).chain(written);
    let files: std::collections::BTreeSet<_> = own.chain(&imported).chain([&target.path]).collect();
    let asked = (env!("CARGO_PKG_VERSION"), &target.kit.settings, target.lines, target.pattern.map(|it| &it.id));
    let mut hasher = Xxh3::new();
    hasher.update(format!("{asked:?}{files:?}").as_bytes());
    for path in files {
        hasher.update(&std::fs::read(sources.workspace.root.join(path)).unwrap_or_default());
    }
    format!("{:016x}", hasher.digest())
}
