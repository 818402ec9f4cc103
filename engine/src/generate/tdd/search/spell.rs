//! Fills an operation's spelling with its arguments, in brackets only where they are needed.

const UNARY: u8 = 8;
const POWER: u8 = 9;
const ATOM: u8 = 10;
const COMPARISON: u8 = 4;

fn precedence(token: &str) -> Option<u8> {
    Some(match token {
        "||" | "or" => 1,
        "&&" | "and" => 2,
        "not" => 3,
        "===" | "!==" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" => COMPARISON,
        "+" | "-" => 5,
        "*" | "/" | "//" | "%" => 6,
        "**" => POWER,
        _ => return None,
    })
}

/// That of its loosest operator outside brackets and quotes.
fn level(code: &str) -> u8 {
    let (mut outer, mut depth, mut quote, mut is_escaped) = (String::new(), 0, None, false);
    for c in code.chars() {
        match (quote, c) {
            (Some(open), _) => {
                quote = quote.filter(|_| is_escaped || c != open);
                is_escaped = !is_escaped && c == '\\';
            }
            (None, '"' | '\'') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            (None, _) => outer.extend((depth == 0).then_some(c)),
        }
    }
    outer.split(' ').filter_map(precedence).min().unwrap_or(if code.starts_with(['-', '!']) { UNARY } else { ATOM })
}

pub fn fill(spelling: &str, args: &[&str]) -> String {
    let mut parts = spelling.split('$');
    let mut before = parts.next().unwrap_or_default();
    let mut code = before.to_owned();
    for part in parts {
        let (arg, after) = (args[usize::from(part.as_bytes()[0] - b'0')], &part[1..]);
        let on_left = match before.strip_suffix(' ') {
            Some(before) => before.rsplit(' ').next().and_then(precedence).map_or(0, |own| own + 1),
            None if before.ends_with(['-', '!']) => ATOM,
            None => 0,
        };
        let on_right = match after.strip_prefix(' ').and_then(|after| precedence(after.split(' ').next()?)) {
            // Python chains comparisons, and a power groups from the right.
            Some(own) => own + u8::from(own == COMPARISON || own == POWER),
            None if after.starts_with(['.', '[']) => ATOM,
            None => 0,
        };
        code += &if level(arg) < on_left.max(on_right) { format!("({arg}){after}") } else { format!("{arg}{after}") };
        before = after;
    }
    code
}

#[cfg(test)]
mod tests {
    use super::fill;

    #[test]
    fn brackets_stand_only_where_the_meaning_needs_them() {
        let rows = [
            ("$0 * $1", ["a + b", "c / d"], "(a + b) * (c / d)"),
            ("$0 + $1", ["a * b - c", "f(d + e)"], "a * b - c + f(d + e)"),
            ("$0 ** $1", ["-a", "2"], "(-a) ** 2"),
            ("$0.split($1)", ["a + b", "c + d"], "(a + b).split(c + d)"),
            ("$1.join($0)", ["a", r#"" + \" - ""#], r#"" + \" - ".join(a)"#),
            ("Math.floor($0 / $1)", ["a + b", "c"], "Math.floor((a + b) / c)"),
            ("!$0 && $1", ["a < b", "c || d"], "!(a < b) && (c || d)"),
        ];
        for (spelling, args, code) in rows {
            assert_eq!(fill(spelling, &args), code);
        }
    }
}
