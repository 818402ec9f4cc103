//! Tells the rows of a table from its text, and picks among them.

use crate::Language;
use crate::case::{Expr, Piece, SeqKind};

/// The most examples that one test gives.
pub(super) const MAX_EXAMPLES: usize = 40;
/// The most rows that are worked out, as opposed to written out.
const MAX_COMPUTED_ROWS: usize = 2000;
const MAX_NESTING: usize = 12;

/// Reads a variant's number as one choice in each of a test's tables.
pub(super) struct RowPicker {
    rest: usize,
    /// How many variants the tables so far have between them.
    pub variants: usize,
}

impl RowPicker {
    pub fn new(variant: usize) -> Self {
        Self { rest: variant, variants: 1 }
    }

    pub fn pick(&mut self, rows: usize) -> usize {
        let row = self.rest % rows;
        self.rest /= rows;
        self.variants = self.variants.saturating_mul(rows).min(u32::MAX as usize);
        row
    }
}

/// The variants to mine, in order from 0. A stride with no factor in common with their count visits every table's rows.
pub(super) fn spread(variants: usize) -> Vec<usize> {
    fn common_factor(a: usize, b: usize) -> usize {
        if b == 0 { a } else { common_factor(b, a % b) }
    }
    let stride = (variants.div_ceil(MAX_EXAMPLES)..).find(|stride| common_factor(*stride, variants) == 1).unwrap_or(1);
    let mut chosen: Vec<_> = (0..variants.min(MAX_EXAMPLES)).map(|index| index * stride % variants).collect();
    chosen.sort_unstable();
    chosen
}

/// The items of a list that spells out at least one, and all of them.
pub(super) fn plain_items(rows: &Expr) -> Option<&[Expr]> {
    match rows.untyped() {
        Expr::Seq(_, items) if !items.is_empty() && !items.iter().any(|item| matches!(item, Expr::Spread(_))) => {
            Some(items)
        }
        _ => None,
    }
}

pub(super) fn first_at_run_time(language: Language, rows: Expr) -> Expr {
    let list = match language {
        Language::JavaScript => Expr::global("Array").member("from"),
        Language::Python => Expr::global("list"),
    };
    list.call([rows]).index(Expr::Int(0))
}

/// What iterating over `rows` gives, where that is plain without running it.
pub(super) fn items(rows: &Expr, value_of: &dyn Fn(&Expr) -> Option<Expr>) -> Option<Vec<Expr>> {
    Reader { value_of }.items(rows, MAX_NESTING)
}

struct Reader<'a> {
    value_of: &'a dyn Fn(&Expr) -> Option<Expr>,
}

impl Reader<'_> {
    fn items(&self, rows: &Expr, fuel: usize) -> Option<Vec<Expr>> {
        let fuel = fuel.checked_sub(1)?;
        let each = |lists: Vec<&Expr>| lists.into_iter().map(|list| self.items(list, fuel)).collect::<Option<Vec<_>>>();
        let mut items = match rows.untyped() {
            Expr::Seq(_, items) => {
                let expand = |item: &Expr| match item {
                    Expr::Spread(inner) => self.items(inner, fuel),
                    _ => Some(vec![item.clone()]),
                };
                items.iter().map(expand).collect::<Option<Vec<_>>>()?.concat()
            }
            name @ (Expr::Var(_) | Expr::Symbol(_)) => self.items(&(self.value_of)(name)?, fuel)?,
            Expr::Map(entries) => entries.iter().map(|(key, _)| key.clone()).collect(),
            sum @ Expr::Code { pieces, .. } => {
                let is_term = |piece: &Piece| !matches!(piece, Piece::Text(text) if text.trim() != "+");
                each(pieces.iter().all(is_term).then(|| sum.children().to_vec())?)?.concat()
            }
            Expr::Call(callee, args) => {
                let args: Vec<_> = args.iter().map(|arg| &arg.value).collect();
                let receiver = if let Expr::Member(receiver, _) = &**callee { Some(&**receiver) } else { None };
                match (callee.last_name()?, args.as_slice()) {
                    ("list" | "tuple" | "sorted" | "set" | "keys", [inner]) => self.items(inner, fuel)?,
                    ("range", [Expr::Int(end)]) => (0..*end).take(MAX_COMPUTED_ROWS).map(Expr::Int).collect(),
                    ("range", [Expr::Int(start), Expr::Int(end)]) => {
                        (*start..*end).take(MAX_COMPUTED_ROWS).map(Expr::Int).collect()
                    }
                    ("enumerate", [inner]) => (0..)
                        .zip(self.items(inner, fuel)?)
                        .map(|(index, item)| tuple(vec![Expr::Int(index), item]))
                        .collect(),
                    ("chain", _) => each(args)?.concat(),
                    ("zip", _) => {
                        let lists = each(args)?;
                        let row = |index: usize| tuple(lists.iter().map(|list| list[index].clone()).collect());
                        (0..lists.iter().map(Vec::len).min()?).map(row).collect()
                    }
                    ("product", _) => {
                        let rows = itertools::Itertools::multi_cartesian_product(each(args)?.into_iter());
                        rows.take(MAX_COMPUTED_ROWS).map(tuple).collect()
                    }
                    ("entries", [map]) => self.entries(map)?,
                    ("items", []) => self.entries(receiver?)?,
                    _ => return None,
                }
            }
            _ => return None,
        };
        items.truncate(MAX_COMPUTED_ROWS);
        Some(items)
    }

    fn entries(&self, map: &Expr) -> Option<Vec<Expr>> {
        let value = (self.value_of)(map);
        let Expr::Map(entries) = value.as_ref().unwrap_or(map).untyped() else { return None };
        Some(entries.iter().map(|(key, value)| tuple(vec![key.clone(), value.clone()])).collect())
    }
}

fn tuple(items: Vec<Expr>) -> Expr {
    Expr::Seq(SeqKind::Tuple, items)
}
