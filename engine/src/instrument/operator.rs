//! The mutants of operators and numbers, which are alike in every language.

use precedent_corpus::Language;
use precedent_corpus::syntax::sides;
use tree_sitter::Node;

use super::rewrite::{NO_SITE, Rewrite};
use super::{SiteId, SiteKind};

/// The operators that a slip could have put in this one's place.
fn slips(language: Language, operator: &str) -> &'static [&'static str] {
    match operator {
        "<" => &["<=", ">="],
        "<=" => &["<", ">"],
        ">" => &[">=", "<="],
        ">=" => &[">", "<"],
        "==" => &["!="],
        "!=" => &["=="],
        "===" => &["!=="],
        "!==" => &["==="],
        "is" => &["is not"],
        "is not" => &["is"],
        "in" if language == Language::Python => &["not in"],
        "not in" => &["in"],
        "+" => &["-"],
        "-" => &["+"],
        "*" => &["/"],
        "/" | "%" => &["*"],
        "//" => &["/"],
        "&" => &["|"],
        "|" => &["&"],
        "<<" => &[">>"],
        ">>" => &["<<"],
        _ => &[],
    }
}

/// The member of Python's counters that applies an operator.
fn python_function(operator: &str) -> &'static str {
    match operator {
        "<" => "lt",
        "<=" => "le",
        ">" => "gt",
        ">=" => "ge",
        "==" => "eq",
        "!=" => "ne",
        "is" => "operator.is_",
        "is not" => "operator.is_not",
        "in" => "is_in",
        "not in" => "is_not_in",
        "+" => "operator.add",
        "-" => "operator.sub",
        "*" => "operator.mul",
        "/" => "operator.truediv",
        "//" => "operator.floordiv",
        "&" => "operator.and_",
        "|" => "operator.or_",
        "<<" => "operator.lshift",
        ">>" => "operator.rshift",
        _ => "operator.mod",
    }
}

/// The operands of `a or b or c`, and the operators between them.
pub struct Chain<'a> {
    pub operands: Vec<Node<'a>>,
    pub operators: Vec<Node<'a>>,
}

impl<'a> Chain<'a> {
    pub fn of(node: Node<'a>) -> Option<Self> {
        let kind = sides(node)?.1.kind();
        let (mut operands, mut operators, mut rest) = (Vec::new(), Vec::new(), node);
        while let Some((left, operator, right)) = sides(rest).filter(|(_, operator, _)| operator.kind() == kind) {
            operands.push(right);
            operators.push(operator);
            rest = left;
        }
        operands.push(rest);
        operands.reverse();
        operators.reverse();
        Some(Self { operands, operators })
    }
}

impl Rewrite<'_> {
    /// The code that names an operator, or a mutant of it: its symbol in JavaScript, its function in Python.
    pub fn symbol(&mut self, left: Node, operator: Node, right: Node) -> String {
        let name = |rewrite: &Self, symbol: &str| match rewrite.syntax.language {
            Language::JavaScript => format!("\"{symbol}\""),
            Language::Python => rewrite.counter(python_function(symbol)),
        };
        let mut code = name(self, operator.kind());
        for slip in slips(self.syntax.language, operator.kind()) {
            let shown = [operator.kind(), slip].map(|symbol| self.excerpt_around(left, symbol, right));
            // Only these two differ in how tightly they bind.
            let mutant = match operator.parent().filter(|_| matches!(*slip, "&" | "|")) {
                Some(whole) => self.mutant_shown(whole, self.joined(&[left, right], slip), shown),
                None => self.mutant_shown(operator, format!(" {slip} "), shown),
            };
            if let Some(mutant) = mutant {
                code = self.switch(mutant, &name(self, slip), &code);
            }
        }
        code
    }

    fn joined(&self, operands: &[Node], operator: &str) -> String {
        let operands: Vec<String> = operands.iter().map(|operand| format!("({})", self.text(*operand))).collect();
        format!("({})", operands.join(operator))
    }

    pub fn boundary(&mut self, left: Node, operator: &str, when: Option<String>) -> SiteId {
        if matches!(operator, "<" | "<=" | ">" | ">=") { self.site(left, SiteKind::Boundary { when }) } else { NO_SITE }
    }

    /// Passes both operands, once each, to a function that applies the operator or a mutant of it.
    pub fn arithmetic(&mut self, node: Node) -> Option<()> {
        let (left, operator, right) = sides(node).filter(|_| !self.at_import)?;
        let symbol = self.symbol(left, operator, right);
        match self.syntax.language {
            Language::JavaScript => self.pass(node, "operate", &symbol),
            Language::Python => self.wrap(node, format!("({symbol})("), ")"),
        }
        self.replace(operator, ",");
        Some(())
    }

    /// `a += b` turns into a subtraction by inverting `b`, which leaves the target to be evaluated once.
    pub fn augmented_assignment(&mut self, node: Node) -> Option<()> {
        let (left, operator, right) = sides(node).filter(|(.., right)| !right.kind().ends_with("string"))?;
        let inversion = match operator.kind() {
            "+=" | "-=" => "-",
            "*=" | "/=" => "1/",
            _ => return None,
        };
        let replacement = format!("{} {} {inversion}({})", self.excerpt(left), operator.kind(), self.excerpt(right));
        self.invert(right, inversion, [self.excerpt(node), replacement])
    }

    /// Drops a negation or a sign, by applying it twice.
    pub fn drop_unary(&mut self, node: Node, operand: Node, inversion: &str) -> Option<()> {
        if self.is_condition(node) && inversion != "-" {
            // The mutants that force the condition each way say more.
            self.mark_condition(operand);
            return None;
        }
        self.invert(operand, inversion, [self.excerpt(node), self.excerpt(operand)])
    }

    fn invert(&mut self, operand: Node, inversion: &str, shown: [String; 2]) -> Option<()> {
        let mutant = self.mutant_shown(operand, format!("({inversion}({}))", self.text(operand)), shown)?;
        self.pass(operand, "invert", &format!("{mutant},\"{inversion}\""));
        Some(())
    }

    /// The mutant that puts `slip` in the place of each of a chain's operators.
    pub fn swap_chain(&mut self, node: Node, chain: &Chain, slip: &str) -> Option<SiteId> {
        let shown = [chain.operators[0].kind(), slip].map(|symbol| {
            let rest = if chain.operands.len() > 2 { format!(" {symbol} …") } else { String::new() };
            self.excerpt_around(chain.operands[0], symbol, chain.operands[1]) + &rest
        });
        self.mutant_shown(node, self.joined(&chain.operands, slip), shown)
    }

    /// One more, for a number in plain decimals.
    pub fn number(&mut self, node: Node) -> Option<()> {
        let digits = self.text(node).replace('_', "");
        let is_octal = digits.len() > 1 && digits.starts_with('0') && !digits.starts_with("0.");
        if is_octal || digits.len() > 15 || !digits.chars().all(|digit| digit.is_ascii_digit() || digit == '.') {
            return None;
        }
        let next = digits.parse::<f64>().ok()? + 1.0;
        let decimals = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len().max(1));
        self.substitute(node, &format!("{next:.decimals$}"));
        Some(())
    }
}

/// The other name of a pair.
pub fn counterpart(pairs: &[[&'static str; 2]], name: &str) -> Option<&'static str> {
    pairs.iter().find_map(|&[first, second]| (name == first).then_some(second).or((name == second).then_some(first)))
}
