//! Seeded random modules, each with a `main(a, b, log)` that ends.

use fastrand::Rng;

const EXPRESSION_DEPTH: usize = 3;
const BLOCK_DEPTH: usize = 2;
const STATEMENTS: usize = 4;

/// In a rule, `§` is an expression, `¶` a block and `↺` a loop's block. Operators are left unbracketed on purpose.
struct Grammar {
    atoms: &'static [&'static str],
    expressions: &'static [&'static str],
    simple: &'static [&'static str],
    compound: &'static [&'static str],
    jumps: &'static [&'static str],
}

const JAVASCRIPT: Grammar = Grammar {
    atoms: &["a", "b", "c", "a", "b", "0", "2", "'x'", "true", "null", "box.n", "box.none?.x.y", "box.inner?.none?.x"],
    expressions: &[
        "§ + §",
        "§ * §",
        "§ % §",
        "§ - §",
        "§ < §",
        "§ >= §",
        "§ === §",
        "§ != §",
        "§ && §",
        "§ || §",
        "((§) ?? (§))",
        "!§",
        "- §",
        "(§ ? § : §)",
        "(§, §)",
        "note(§)",
        "note(§)",
        "[§, §].includes(§)",
        "box[§]",
        "`<${§}>`",
        "String(§).trim()",
        "Math.min(§, §)",
        "((x = §) => §)()",
        "({ k: § }).k",
        "box.get?.(§)",
        "box.none?.(§)",
        "(typeof §)",
        "/^\\d+$/.test(§)",
        "(c++)",
        "(c = §)",
    ],
    simple: &["c = §;", "c += §;", "box.n *= §;", "note(§);", "note(§);", "if (§) return §;", "if (§) throw §;"],
    compound: &[
        "if (§) {¶\n}",
        "if (§) {¶\n} else if (§) {¶\n} else {¶\n}",
        "for (const item of [§, §]) {↺\n}",
        "for (let i = 0; i < 2 && (§); i++) {↺\n}",
        "do {↺\n} while (log.push(0) < 4);",
        "switch (§) {\ncase §:¶\ncase 0:¶\nbreak;\ndefault:¶\n}",
        "try {¶\n} catch {¶\n} finally {¶\n}",
        "note([...(function* () {\nyield §;¶\n})()]);",
        "note((() => {¶\n})());",
    ],
    jumps: &["if (§) break;", "if (§) continue;"],
};

const PYTHON: Grammar = Grammar {
    atoms: &["a", "b", "c", "a", "b", "0", "2", "1", "True", "box['n']"],
    expressions: &[
        "§ + §",
        "§ * §",
        "§ - §",
        "§ & §",
        "§ | §",
        "§ ^ §",
        "§ < §",
        "§ >= §",
        "§ == §",
        "§ != §",
        "§ and §",
        "§ or §",
        "(not §)",
        "- §",
        "(§ if § else §)",
        "(§ < § <= §)",
        "((§) is None)",
        "(§ in (§, §))",
        "note(§)",
        "note(§)",
        "box.get(§, 3)",
        "min(§, §)",
        "len(f'<{a}>' + 'x'.upper())",
        "(lambda x=§: §)()",
        "len(str(§).strip())",
        "sum(§ for _ in (1, 2) if §)",
        "(§) // 2",
    ],
    simple: &[
        "c = §",
        "c += §",
        "box['n'] -= §",
        "note(§)",
        "note(§); note(§)",
        "if §: return §",
        "assert §, 'no'",
        "if §:\n    raise ValueError(§)",
        "note(d := §)",
    ],
    compound: &[
        "if §:¶",
        "if d := §:¶\nelif §:¶\nelse:¶",
        "for item in §, §:↺\nelse:¶",
        "while note(len(log)) < 4 and (§):↺",
        "match §:\n    case 0 | 2: note(§)\n    case 1 if §: note(§)",
        "try:¶\nexcept ValueError:¶\nfinally:¶",
        "with memoryview(b'x') as view:¶",
        "def inner(c=§):¶\n    yield §\nnote(list(inner()))",
    ],
    jumps: &["if §:\n    break", "if §: continue"],
};

pub fn javascript(seed: u64) -> String {
    let body = Writer::new(&JAVASCRIPT, seed).block(STATEMENTS, BLOCK_DEPTH, false);
    let body = if seed.is_multiple_of(2) { body } else { body.replace(";\n", "\n") };
    let start = "let c = 1;\nconst box = { n: 1, inner: {}, get(x) { return [this.n, x]; } };";
    format!(
        "function main(a, b, log) {{\nconst note = (x) => (log.push(x), x);\n{start}{body}\nreturn [c, box.n];\n}}\n"
    )
}

pub fn python(seed: u64) -> String {
    let body = Writer::new(&PYTHON, seed).block(STATEMENTS, BLOCK_DEPTH, false);
    let start = "note = lambda x: log.append(x) or x\n    c, box = 1, dict(n=1)";
    format!("def main(a, b, log):\n    {start}{body}\n    return c, box\n")
}

struct Writer {
    grammar: &'static Grammar,
    random: Rng,
}

impl Writer {
    fn new(grammar: &'static Grammar, seed: u64) -> Self {
        Self { grammar, random: Rng::with_seed(seed) }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.random.usize(..limit)
    }

    fn expand(&mut self, rules: &[&str], expression_depth: usize, block_depth: usize) -> String {
        let rule = rules[self.below(rules.len())];
        let parts = rule.chars().map(|letter| match letter {
            '§' if self.below(expression_depth + 1) == 0 => self.expand(self.grammar.atoms, 0, 0),
            '§' => self.expand(self.grammar.expressions, expression_depth - 1, 0),
            '¶' | '↺' => self.block(1, block_depth - 1, letter == '↺'),
            other => other.into(),
        });
        parts.collect()
    }

    /// Indented, and led by a line break.
    fn block(&mut self, length: usize, depth: usize, is_loop: bool) -> String {
        let mut rules: Vec<_> = (0..length + self.below(2))
            .map(|_| if self.below(depth + 1) == 0 { self.grammar.simple } else { self.grammar.compound })
            .collect();
        if is_loop {
            rules.insert(self.below(2), self.grammar.jumps);
        }
        let expression_depth = EXPRESSION_DEPTH.min(depth + 1);
        let lines: String =
            rules.iter().map(|rules| format!("\n{}", self.expand(rules, expression_depth, depth))).collect();
        lines.replace('\n', "\n    ")
    }
}
