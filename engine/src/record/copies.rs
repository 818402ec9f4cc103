//! The watched copies of JavaScript sources. They are kept, so that a large workspace is rewritten only once.

use std::collections::{BTreeMap, HashSet};
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use precedent_corpus::syntax::Syntax;
use precedent_index::{build_stamp, digest};
use rayon::prelude::*;
use serde_json::json;

use crate::instrument::watched_javascript;

/// For each source, by its absolute path, a file in `folder` that holds its text and its watched text as JSON.
pub fn prepare(
    root: &Utf8Path,
    files: &[&Utf8Path],
    folder: &Utf8Path,
) -> io::Result<BTreeMap<Utf8PathBuf, Utf8PathBuf>> {
    fs_err::create_dir_all(folder)?;
    let build = build_stamp();
    let copy = |file: &&Utf8Path| {
        let content = digest(&std::fs::read(root.join(file)).ok()?);
        let copy = folder.join(format!("{}-{:x}", stem(file), digest(format!("{build} {content}").as_bytes())));
        let made = if copy.exists() { Ok(()) } else { write(root, file, &copy) };
        Some(made.map(|()| (root.join(file), copy)))
    };
    let copies: BTreeMap<_, _> = files.par_iter().filter_map(copy).collect::<io::Result<_>>()?;
    let stems: HashSet<_> = files.iter().map(|file| stem(file)).collect();
    let current: HashSet<_> = copies.values().map(Utf8PathBuf::as_path).collect();
    for entry in folder.read_dir_utf8()?.flatten() {
        let is_ours = entry.file_name().split_once('-').is_some_and(|(stem, _)| stems.contains(stem));
        if is_ours && !current.contains(entry.path()) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
    Ok(copies)
}

fn stem(file: &Utf8Path) -> String {
    format!("{:x}", digest(file.as_str().as_bytes()))
}

/// A file that cannot be rewritten gets no texts, and runs as it is.
fn write(root: &Utf8Path, file: &Utf8Path, copy: &Utf8Path) -> io::Result<()> {
    let texts = Syntax::read(root, file).ok().and_then(|syntax| Some([watched_javascript(&syntax)?, syntax.text]));
    crate::files::write_private(copy, &json!(texts.unwrap_or_default()).to_string())
}
