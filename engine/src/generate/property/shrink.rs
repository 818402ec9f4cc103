//! Values a step simpler than a given one, within its domain.

use precedent_corpus::case::Expr;

use crate::generate::domain::Domain;

pub fn smaller(domain: &Domain, value: &Expr) -> Vec<Expr> {
    match (domain, value) {
        (Domain::Bool, Expr::Bool(true)) => vec![Expr::Bool(false)],
        (&Domain::Number { least, most, .. }, &Expr::Int(number)) => {
            let goal = 0.clamp(least, most);
            let nearer = [goal, goal + (number - goal) / 2, number - (number - goal).signum()];
            nearer.into_iter().filter(|other| *other != number).map(Expr::Int).collect()
        }
        (Domain::Text { least, only }, Expr::Text(text)) => {
            let first = only.map_or('a', |(first, _)| first);
            let letters: Vec<char> = text.chars().collect();
            let plain = |_, letter: &char| if *letter == first { Vec::new() } else { vec![first] };
            variations(&letters, *least, plain)
                .into_iter()
                .map(|letters| Expr::Text(letters.into_iter().collect()))
                .collect()
        }
        (Domain::Bytes, Expr::Bytes(bytes)) => {
            variations(bytes, 0, |_, byte| if *byte == 0 { Vec::new() } else { vec![0] })
                .into_iter()
                .map(Expr::Bytes)
                .collect()
        }
        (Domain::List { item, least }, Expr::Seq(_, items)) => {
            variations(items, *least, |_, value| smaller(item, value)).into_iter().map(Expr::list).collect()
        }
        (Domain::Tuple(parts), Expr::Seq(kind, items)) => {
            let varied = variations(items, items.len(), |at, value| smaller(&parts[at], value));
            varied.into_iter().map(|items| Expr::Seq(*kind, items)).collect()
        }
        (Domain::Dict(item), Expr::Map(entries)) => entry_variations(entries, 0, |_| item),
        (Domain::Record(fields), Expr::Map(entries)) => entry_variations(entries, entries.len(), |at| &fields[at].1),
        _ => Vec::new(),
    }
}

fn entry_variations<'d>(entries: &[(Expr, Expr)], least: usize, domain: impl Fn(usize) -> &'d Domain) -> Vec<Expr> {
    let simpler =
        |at, (key, value): &(Expr, Expr)| smaller(domain(at), value).into_iter().map(|it| (key.clone(), it)).collect();
    variations(entries, least, simpler).into_iter().map(Expr::Map).collect()
}

/// Without one part, and then with one part simpler.
fn variations<T: Clone>(parts: &[T], least: usize, simpler: impl Fn(usize, &T) -> Vec<T>) -> Vec<Vec<T>> {
    let with = |at: usize, middle: &[T]| [&parts[..at], middle, &parts[at + 1..]].concat();
    let shorter = (0..parts.len()).filter(|_| parts.len() > least).map(|at| with(at, &[]));
    let changed = parts
        .iter()
        .enumerate()
        .flat_map(|(at, part)| simpler(at, part).into_iter().map(move |part| with(at, &[part])));
    shorter.chain(changed).collect()
}
