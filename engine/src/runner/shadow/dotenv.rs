//! Stands in for `.env` files: the same keys, and values of the same shape that tell nothing.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

pub(in crate::runner) fn is_secret(name: &str) -> bool {
    let is_template = [".example", ".sample", ".template", ".dist"].iter().any(|suffix| name.ends_with(suffix));
    let is_code = precedent_corpus::Language::of(Utf8Path::new(name)).is_some();
    (name.starts_with(".env.") || name.ends_with(".env") || name == ".envrc") && !is_template && !is_code
}

/// The secret files directly in a folder, relative to `root` as the folder is.
pub(crate) fn files_in(root: &Utf8Path, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let entries = root.join(folder).read_dir_utf8().into_iter().flatten().flatten();
    let secret = entries.filter(|entry| is_secret(entry.file_name()) && entry.path().is_file());
    secret.map(|entry| folder.join(entry.file_name())).collect()
}

/// Leaves out comments, and the keys in `granted`, which the environment holds.
pub(in crate::runner) fn mask(text: &str, variant: u32, granted: &BTreeMap<String, String>) -> String {
    let kept = entries(text).into_iter().filter(|(key, _)| !granted.contains_key(*key));
    kept.map(|(key, value)| format!("{key}={}\n", stand_in(value, variant))).collect()
}

/// Each key with the first line of its value.
pub(crate) fn entries(text: &str) -> Vec<(&str, &str)> {
    let mut entries = Vec::new();
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        let line = line.trim();
        let Some((key, value)) = line.strip_prefix("export ").unwrap_or(line).split_once('=') else { continue };
        let (key, mut value) = (key.trim(), value.trim());
        if key.is_empty() || !key.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c)) {
            continue;
        }
        if let Some(quote) = value.chars().next().filter(|c| "\"'`".contains(*c)) {
            value = &value[1..];
            let closes = |text: &str| text.replace("\\\\", "").replace(&format!("\\{quote}"), "").contains(quote);
            // The later lines of a private key can look like keys themselves.
            if !closes(value) {
                lines.find(|line| closes(line));
            }
            value = value.split(quote).next().unwrap_or_default();
        }
        entries.push((key, value.split(" #").next().unwrap_or_default().trim()));
    }
    entries
}

/// Of the same kind as `value`, so that code which parses its settings still starts.
pub(in crate::runner) fn stand_in(value: &str, variant: u32) -> String {
    let is_scheme = |scheme: &&str| scheme.len() <= 24 && scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '+');
    if let Some(scheme) = value.split_once("://").map(|(scheme, _)| scheme).filter(is_scheme) {
        format!("{scheme}://stand-in-{variant}.invalid/stand-in")
    } else if value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("false") {
        (variant % 2 == 1).to_string()
    } else if !value.is_empty() && value.chars().all(|c| c.is_ascii_digit() || c == '.') {
        (4100 + u64::from(variant)).to_string()
    } else {
        // The length differs too, since a test could assert it.
        format!("stand-in-{variant}{}", "x".repeat(variant as usize % 7))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_keys_and_shapes_but_no_value() {
        let text = "\u{feff}# old: A=hunter2\r\nexport TOKEN = 'hunter2' # why\r\nPORT=80\nKEY=\"a\nhunter2=\n\"\n\
                    URL=postgres://me:hunter2@db/x\nDEBUG=True\nGRANTED=hunter2\n";
        let text = &*precedent_corpus::text::decode(text.as_bytes());
        let granted = BTreeMap::from([("GRANTED".to_owned(), String::new())]);
        assert_eq!(
            mask(text, 1, &granted),
            "TOKEN=stand-in-1x\nPORT=4101\nKEY=stand-in-1x\nURL=postgres://stand-in-1.invalid/stand-in\nDEBUG=true\n"
        );
        let (first, second) = (mask(text, 0, &granted), mask(text, 1, &granted));
        assert!(first.lines().zip(second.lines()).all(|(first, second)| first != second));
    }

    #[test]
    fn no_value_survives_whatever_surrounds_it() {
        let pieces = ["hunter2", "hunter2", " ", "#", "=", "é", "\\n", "\\\"", "$", "'", "\nhunter2="];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let value: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let masked = mask(&format!("A=\"{value}\"\nB=1\n"), 0, &BTreeMap::new());
            assert_eq!(masked, "A=stand-in-0\nB=4100\n", "{value:?}");
        }
    }
}
