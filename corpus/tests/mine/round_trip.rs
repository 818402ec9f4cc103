//! Whatever the printer writes, the miner reads back as the same expression.

use fastrand::Rng;
use precedent_corpus::Language;
use precedent_corpus::case::print::Printer;
use precedent_corpus::case::{Arg, Expr, Float, SeqKind, Step};

use crate::{mine_js, mine_py};

const EXPRESSIONS: u64 = 400;
const FRAGMENTS: &[&str] = &[
    "'", "\"", "\"\"\"", "`", "${", "{", "}", "*/", "\\", "\\n", "\n", "\r\n", "\t", "\0", "1", "a", " ", "é",
    "\u{2028}", "\u{202e}", "\u{feff}", "😀", "#", "//",
];

struct Maker {
    rng: Rng,
    language: Language,
}

impl Maker {
    fn text(&mut self) -> String {
        (0..self.rng.usize(..6)).map(|_| FRAGMENTS[self.rng.usize(..FRAGMENTS.len())]).collect()
    }

    fn several<T>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.usize(..4)).map(|_| make(self)).collect()
    }

    fn scalar(&mut self) -> Expr {
        match self.rng.u8(..10) {
            0 => Expr::Null,
            1 => Expr::Bool(self.rng.bool()),
            2 => Expr::Int(self.rng.i64(-1000..1000)),
            3 => Expr::Float(Float([0.1, -2.5, -0.0, 1e-7, 1e300][self.rng.usize(..5)])),
            4 => Expr::BigInt("-123456789012345678901234567890".into()),
            5 => {
                Expr::IllFormedText(self.text().chars().map(u32::from).chain([self.rng.u32(0xd800..0xe000)]).collect())
            }
            6 if self.language == Language::Python => Expr::Bytes(self.several(|maker| maker.rng.u8(..))),
            6 => Expr::global("name"),
            _ => Expr::Text(self.text()),
        }
    }

    fn expr(&mut self, depth: u8) -> Expr {
        let Some(depth) = depth.checked_sub(1) else { return self.scalar() };
        let is_python = self.language == Language::Python;
        match self.rng.u8(..11) {
            0 => Expr::list(self.several(|maker| maker.expr(depth))),
            1 => Expr::Map(self.several(|maker| (Expr::Text(maker.text()), maker.expr(depth)))),
            2 => self.expr(depth).member("field"),
            3 => self.expr(depth).index(self.expr(depth)),
            4 => self.expr(depth).call(self.several(|maker| maker.expr(depth))),
            5 => self.expr(depth).awaited(),
            6 => Expr::Lambda { params: vec!["item".into()], body: Box::new(self.expr(depth)), is_async: false },
            7 if is_python => Expr::Seq(SeqKind::Tuple, self.several(|maker| maker.expr(depth))),
            7 => Expr::global("Class").construct(self.several(|maker| maker.expr(depth))),
            8 if is_python => Expr::Call(
                Box::new(Expr::global("call")),
                vec![Arg { keyword: Some("key".into()), value: self.expr(depth) }],
            ),
            _ => self.scalar(),
        }
    }
}

fn check(language: Language) {
    let written = (0..EXPRESSIONS).map(|seed| {
        let mut maker = Maker { rng: Rng::with_seed(seed), language };
        let step = Step::Do(Expr::global("use").call([maker.expr(3)]));
        let (quote, width) = (if maker.rng.bool() { '"' } else { '\'' }, maker.rng.usize(20..120));
        let printer = Printer { quote, width, semicolons: maker.rng.bool(), ..Printer::plain(language) };
        (printer.step(&step), printer, step)
    });
    let written: Vec<_> = written.collect();
    let file = written.iter().flat_map(|(text, ..)| {
        let (open, close) =
            if language == Language::Python { ("async def test():", "") } else { ("it('', async () => {", "});") };
        [open.into(), "\n    ".into(), text.replace('\n', "\n    "), format!("\n{close}\n")]
    });
    let file: String = file.collect();
    let suite = if language == Language::Python { mine_py(&file) } else { mine_js(&file) };
    assert_eq!(suite.skipped, []);
    assert_eq!(suite.examples.len(), written.len());
    for (example, (text, printer, step)) in suite.examples.iter().zip(&written) {
        assert_eq!(example.case.steps, std::slice::from_ref(step), "{text}");
        assert_eq!(printer.step(&example.case.steps[0]), *text);
    }
}

#[test]
fn javascript() {
    check(Language::JavaScript);
}

#[test]
fn python() {
    check(Language::Python);
}
