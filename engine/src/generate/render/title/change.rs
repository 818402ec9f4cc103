//! Says how one value differs from another.

use precedent_corpus::case::Expr;

use super::words::{is_speakable, spoken};
use crate::generate::scene::Scene;

/// The first change that turns `before` into `after`, where `name` holds the value: "set status to "paid"".
pub fn change(scene: &Scene, name: &str, before: &Expr, after: &Expr) -> Option<String> {
    let set = |name: &str, value: &Expr| {
        spoken(scene, value).map_or_else(|| format!("set {name}"), |value| format!("set {name} to {value}"))
    };
    match (before, after) {
        _ if before == after => None,
        (Expr::Map(old), Expr::Map(new)) => {
            let key = |key: &Expr| key.as_text().filter(|key| is_speakable(key)).map(String::from);
            let gone = old.iter().find(|(own, _)| new.iter().all(|(other, _)| other != own));
            let changed = new.iter().filter(|(_, value)| *value != Expr::Undefined).find_map(|(own, value)| match old
                .iter()
                .find(|(other, _)| other == own)
            {
                Some((_, earlier)) => change(scene, &key(own)?, earlier, value),
                None => Some(set(&key(own)?, value)),
            });
            gone.and_then(|(own, _)| Some(format!("remove {} from {name}", key(own)?))).or(changed)
        }
        (Expr::Seq(_, old), Expr::Seq(_, new)) => match old.len().cmp(&new.len()) {
            std::cmp::Ordering::Equal => old.iter().zip(new).find_map(|(old, new)| change(scene, name, old, new)),
            std::cmp::Ordering::Less => Some(format!("add to {name}")),
            std::cmp::Ordering::Greater if new.is_empty() => Some(format!("empty {name}")),
            std::cmp::Ordering::Greater => Some(format!("remove an item from {name}")),
        },
        _ => before.is_literal().then(|| set(name, after)),
    }
}

/// A word in a list of words that the fewest of the other lists hold, if most lack it.
pub fn rare_word<'e>(list: &'e Expr, others: &[&Expr]) -> Option<&'e str> {
    let Expr::Seq(_, items) = list else { return None };
    let lists = others.iter().filter_map(|other| if let Expr::Seq(_, items) = other { Some(items) } else { None });
    let count = |item: &Expr| lists.clone().filter(|items| items.contains(item)).count();
    let words = items.iter().filter(|item| item.as_text().is_some_and(|text| text.len() > 3 && !text.contains(' ')));
    // Lists that have nothing in common are no variations on a theme.
    let has_theme = items.iter().any(|item| count(item) > 0);
    words.min_by_key(|item| count(item)).filter(|item| has_theme && 2 * count(item) < lists.clone().count())?.as_text()
}
