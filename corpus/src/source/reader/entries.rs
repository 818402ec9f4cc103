//! Lists what a module defines, and how each thing is imported.

use heck::ToLowerCamelCase;
use itertools::Itertools;

use crate::Language;
use crate::case::Item;
use crate::hashed::{HashSet, IndexMap};
use crate::source::outline::{Entry, Id, Note, Outline, Part, Value, is_capitalized};
use crate::text::is_among;

pub(super) fn list(outline: &mut Outline) {
    let mut entries = IndexMap::default();
    for (name, &id) in &outline.names {
        let origin = outline.origin(id);
        let is_type = outline.language == Language::Python && outline.aliases.contains_key(name);
        let is_prototype = matches!(&outline[origin].value, Value::Part(_, part) if *part == Part::prototype());
        if !outline.is_imported(origin) && !is_type && !is_prototype {
            let export = (outline.language == Language::Python).then(|| Item::Named(name.clone()));
            let entry = entries.entry(origin).or_insert(Entry { name: name.clone(), export: export.clone() });
            if outline.language == Language::Python && entry.name.starts_with('_') && !name.starts_with('_') {
                *entry = Entry { name: name.clone(), export };
            }
        }
    }
    if outline.language == Language::JavaScript {
        add_exports(outline, &mut entries);
    }
    // In `exports.parse = () => parse()`, the exported one keeps the name.
    let mut taken = HashSet::default();
    for entry in entries.values_mut().sorted_by_key(|entry| entry.export.is_none()) {
        while !taken.insert(entry.name.clone()) {
            entry.name.push('_');
        }
    }
    outline.entries = entries;
}

fn add_exports(outline: &Outline, entries: &mut IndexMap<Id, Entry>) {
    let whole = outline.origin(outline.exports);
    let is_object = outline[whole].value == Value::Object;
    // A method that uses `this` works only when it is called on its object.
    let is_bound = |id: Id| is_object && outline.is_commonjs && needs_receiver(outline, id, whole);
    if is_object && !outline.members(whole).any(|(_, member)| is_bound(outline.origin(member))) {
        entries.shift_remove(&whole);
    } else if !outline.is_imported(whole) {
        export(outline, entries, whole, Item::Whole);
    }
    let is_class = outline.is_class(whole);
    for (name, member) in outline.members(whole) {
        let origin = outline.origin(member);
        let is_static = is_class && !entries.contains_key(&origin) && !is_capitalized(name);
        let is_state =
            outline[member].assigned_in.is_some_and(|method| outline.closures[method].receiver == Some(whole));
        if is_bound(origin) {
            entries.entry(origin).or_insert(Entry { name: name.into(), export: None });
        } else if !outline.is_imported(origin) && !is_static && !is_state && name != "__esModule" {
            export(outline, entries, origin, if name == "default" { Item::Default } else { Item::Named(name.into()) });
        }
    }
}

fn needs_receiver(outline: &Outline, function: Id, object: Id) -> bool {
    let method = outline.closure(function).filter(|method| method.receiver == Some(object));
    method.is_some_and(|method| {
        outline.notes_in(&method.span).any(|note| matches!(note, Note::Read(name) if name == "this"))
    })
}

/// Of several ways to import one thing, the whole module is best, and then its own name.
fn export(outline: &Outline, entries: &mut IndexMap<Id, Entry>, id: Id, item: Item) {
    let entry = entries.entry(id).or_insert_with(|| Entry { name: name_for(outline, id, &item), export: None });
    let is_own_name = matches!(&item, Item::Named(name) if *name == entry.name);
    if entry.export.is_none() || (is_own_name && entry.export != Some(Item::Whole)) {
        entry.export = Some(item);
    }
}

/// What has no name is called after its file.
fn name_for(outline: &Outline, id: Id, item: &Item) -> String {
    let own = match (item, &outline[id].value) {
        (Item::Named(name), _) => name,
        (_, Value::Closure(index)) => &outline.closures[*index].name,
        (_, Value::Class(index)) => &outline.classes[*index].name,
        _ => "",
    };
    if !own.is_empty() {
        return own.into();
    }
    let stem = outline.path.file_stem().filter(|stem| *stem != "index").or_else(|| outline.path.parent()?.file_name());
    let stem = stem.filter(|stem| stem.starts_with(char::is_alphabetic)).unwrap_or("main");
    let is_upper = is_capitalized(stem) || matches!(outline[id].value, Value::Class(_));
    let name = if is_upper { heck::AsUpperCamelCase(stem).to_string() } else { stem.to_lower_camel_case() };
    let is_reserved = is_among(RESERVED, &name);
    if is_reserved || outline.names.contains_key(&name) { format!("{name}Default") } else { name }
}

const RESERVED: &str = "await break case catch class const continue debugger default delete do else enum eval export \
    extends finally for function if import in instanceof interface let new package private public return static super \
    switch this throw try typeof var void while with yield";
