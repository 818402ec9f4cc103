//! Lays text out in lines, breaking bracketed lists that pass the width.

use super::print::Printer;
use crate::Language;

pub(crate) enum Doc {
    /// Its lines after the first are indented to the current margin.
    Text(String),
    Concat(Vec<Doc>),
    List(List),
    /// Moves the margin right by this white space.
    Indented(String, Box<Doc>),
}

/// Items between brackets.
pub(crate) struct List {
    pub open: &'static str,
    pub close: &'static str,
    pub items: Vec<Doc>,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Plain,
    /// A space inside each bracket.
    Padded,
    /// A comma follows a lone item.
    Tuple,
    /// As many items a line as fit.
    Filled,
    /// With `hug`, the last one may break while the others stay on the first line.
    Arguments {
        hug: bool,
    },
}

impl<T: Into<String>> From<T> for Doc {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

/// Joins texts and docs.
macro_rules! docs {
    ($($part:expr),+ $(,)?) => { $crate::case::layout::Doc::Concat(vec![$($crate::case::layout::Doc::from($part)),+]) };
}
pub(crate) use docs;

impl Doc {
    pub fn list(open: &'static str, items: impl IntoIterator<Item = Doc>, close: &'static str, shape: Shape) -> Self {
        let items: Vec<_> = items.into_iter().collect();
        if items.is_empty() { format!("{open}{close}").into() } else { Self::List(List { open, close, items, shape }) }
    }

    pub fn bracketed(self) -> Self {
        docs!["(", self, ")"]
    }

    /// The first text that is not empty.
    pub fn opening(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Concat(parts) => parts.iter().map(Self::opening).find(|text| !text.is_empty()).unwrap_or(""),
            Self::List(list) => list.open,
            Self::Indented(_, inner) => inner.opening(),
        }
    }

    /// Its width on one line, unless it holds a line break.
    fn flat_width(&self) -> Option<usize> {
        match self {
            Self::Text(text) => (!text.contains('\n')).then(|| text.chars().count()),
            Self::Concat(parts) => parts.iter().map(Self::flat_width).sum(),
            Self::Indented(_, inner) => inner.flat_width(),
            Self::List(list) => {
                let (before, after) = list.padding();
                Some(list.open.len() + before.len() + row_width(&list.items)? + after.len() + list.close.len())
            }
        }
    }
}

impl List {
    fn padding(&self) -> (&'static str, &'static str) {
        match self.shape {
            Shape::Padded => (" ", " "),
            Shape::Tuple if self.items.len() == 1 => ("", ","),
            _ => ("", ""),
        }
    }
}

fn row_width(items: &[Doc]) -> Option<usize> {
    Some(items.iter().map(|item| Some(item.flat_width()? + 2)).sum::<Option<usize>>()?.saturating_sub(2))
}

/// The width up to the first place where a line may end, and whether there is such a place.
fn head_width(docs: &[Doc]) -> (usize, bool) {
    let mut total = 0;
    for doc in docs {
        let (width, ends) = match doc {
            Doc::Text(text) => (text.chars().take_while(|&c| c != '\n').count(), text.contains('\n')),
            Doc::Concat(parts) => head_width(parts),
            Doc::Indented(_, inner) => head_width(std::slice::from_ref(inner)),
            Doc::List(list) => (list.open.len(), true),
        };
        total += width;
        if ends {
            return (total, true);
        }
    }
    (total, false)
}

pub(crate) fn lay_out(printer: &Printer, doc: &Doc) -> String {
    let mut page = Page { printer, text: String::new(), margin: String::new(), column: 0 };
    page.write(doc, 0);
    page.text
}

struct Page<'p> {
    printer: &'p Printer,
    text: String,
    margin: String,
    column: usize,
}

impl Page<'_> {
    fn put(&mut self, text: &str) {
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.text.truncate(self.text.trim_end_matches([' ', '\t']).len());
                self.text.push('\n');
                self.text.push_str(&self.margin);
                self.column = self.margin.len();
            }
            self.text.push_str(line);
            self.column += line.chars().count();
        }
    }

    fn fits(&self, width: usize) -> bool {
        self.column + width <= self.printer.width
    }

    /// `tail` is the width of what must follow on the same line.
    fn write(&mut self, doc: &Doc, tail: usize) {
        match doc {
            Doc::Text(text) => self.put(text),
            Doc::Concat(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let (rest, ends) = head_width(&parts[index + 1..]);
                    self.write(part, if ends { rest } else { rest + tail });
                }
            }
            Doc::Indented(by, inner) => self.indented(by, |page| page.write(inner, tail)),
            Doc::List(list) => {
                let on_one_line = doc.flat_width().is_some_and(|width| self.fits(width + tail)) || self.hugs(list);
                self.put(list.open);
                if on_one_line {
                    let (before, after) = list.padding();
                    self.put(before);
                    self.row(&list.items, tail + list.close.len());
                    self.put(after);
                } else {
                    let indent = &self.printer.indent;
                    self.indented(indent, |page| page.column_of(list));
                    self.put("\n");
                }
                self.put(list.close);
            }
        }
    }

    fn hugs(&self, list: &List) -> bool {
        let (others, last) = list.items.split_at(list.items.len() - 1);
        let (head, breaks) = head_width(last);
        list.shape == (Shape::Arguments { hug: true })
            && breaks
            && row_width(others).is_some_and(|width| self.fits(list.open.len() + width + 2 + head))
    }

    fn indented(&mut self, by: &str, write: impl FnOnce(&mut Self)) {
        let before = self.margin.len();
        self.margin.push_str(by);
        write(self);
        self.margin.truncate(before);
    }

    fn row(&mut self, items: &[Doc], tail: usize) {
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.put(", ");
            }
            self.write(item, if index + 1 == items.len() { tail } else { 0 });
        }
    }

    fn column_of(&mut self, list: &List) {
        self.put("\n");
        // Black first tries all the arguments on one line of their own.
        let is_python_call = self.printer.language == Language::Python && matches!(list.shape, Shape::Arguments { .. });
        if is_python_call && row_width(&list.items).is_some_and(|width| self.fits(width)) {
            return self.row(&list.items, 0);
        }
        for (index, item) in list.items.iter().enumerate() {
            if index > 0 {
                let stays = list.shape == Shape::Filled && item.flat_width().is_some_and(|width| self.fits(width + 2));
                self.put(if stays { " " } else { "\n" });
            }
            self.write(item, 1);
            self.put(",");
        }
    }
}
