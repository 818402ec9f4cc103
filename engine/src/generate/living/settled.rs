//! Remembers that a module has all the tests that a run can find, until something that bears on them changes.

use camino::Utf8PathBuf;
use precedent_corpus::source::Sources;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::generate::plan::Target;
use crate::record::{REQUESTS, shelf_path};

pub fn is_settled(sources: &Sources, target: &Target) -> bool {
    !target.must_search
        && std::fs::read_to_string(note(sources, target)).is_ok_and(|known| known == state(sources, target, None))
}

/// `written` is the file that the run has just made or changed. A note that is lost or cut short only costs a search.
pub fn settle(sources: &Sources, target: &Target, written: Option<&Utf8PathBuf>) {
    let note = note(sources, target);
    let _ = std::fs::create_dir_all(note.with_file_name(""));
    let _ = std::fs::write(note, state(sources, target, written));
}

fn note(sources: &Sources, target: &Target) -> Utf8PathBuf {
    sources.workspace.root.join(format!(".precedent/settled/{:016x}", xxh3_64(target.path.as_str().as_bytes())))
}

/// Stands for the module, what it imports, its own tests, their recordings, the packs, and what the run was asked.
fn state(sources: &Sources, target: &Target, written: Option<&Utf8PathBuf>) -> String {
    let imported = sources.reachable_from(&target.path);
    let own = target.own.iter().map(|file| &file.path).chain(written);
    let files: std::collections::BTreeSet<_> = own.chain(&imported).chain([&target.path]).collect();
    let asked = (env!("CARGO_PKG_VERSION"), &target.kit.settings, target.lines, target.pattern.map(|it| &it.id));
    let mut hasher = Xxh3::new();
    hasher.update(format!("{asked:?}{files:?}{:?}", target.kit.packs).as_bytes());
    let root = &sources.workspace.root;
    let recordings =
        files.iter().map(|file| file.as_path()).chain([REQUESTS.into()]).map(|file| shelf_path(root, file));
    for path in files.iter().map(|file| root.join(file)).chain(recordings) {
        hasher.update(&std::fs::read(path).unwrap_or_default());
    }
    format!("{:016x}", hasher.digest())
}
