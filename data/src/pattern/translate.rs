//! Spells an ECMAScript regular expression in Rust's syntax.

pub struct Translation {
    pub exact: String,
    /// Without look-arounds and back references, so it may match more.
    pub plain: String,
}

pub fn translate(source: &str) -> Translation {
    let mut out = Translation { exact: String::new(), plain: String::new() };
    // For each open group, whether it is a look-around.
    let (mut groups, mut in_class, mut rest) = (Vec::new(), false, source);
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        let mut piece = first.to_string();
        let mut is_plain = !groups.contains(&true);
        match first {
            '\\' => {
                (piece, length) = escape(rest, in_class);
                is_plain &= in_class || !rest[1..].starts_with(|next| matches!(next, '1'..='9' | 'k'));
            }
            ']' if in_class => in_class = false,
            '[' | '&' | '~' if in_class => piece.insert(0, '\\'),
            '-' if in_class && (out.exact.ends_with('-') || is_shorthand(&rest[1..])) => piece.insert(0, '\\'),
            _ if in_class => {}
            '[' if rest.starts_with("[^]") => (piece, length) = ("(?s:.)".into(), 3),
            '[' => in_class = true,
            '.' => piece = r"[^\n\r\x{2028}\x{2029}]".into(),
            '{' if !is_count(rest) => piece.insert(0, '\\'),
            '(' => {
                groups.push(["(?=", "(?!", "(?<=", "(?<!"].iter().any(|opening| rest.starts_with(opening)));
                is_plain = !groups.contains(&true);
            }
            ')' => drop(groups.pop()),
            _ => {}
        }
        out.exact += &piece;
        out.plain += if is_plain { &piece } else { "" };
        rest = &rest[length..];
    }
    out
}

fn is_count(text: &str) -> bool {
    let inside = text[1..].split_once('}').map_or("", |(inside, _)| inside);
    inside.starts_with(|c: char| c.is_ascii_digit()) && inside.chars().all(|c| c.is_ascii_digit() || c == ',')
}

fn is_shorthand(text: &str) -> bool {
    text.strip_prefix('\\').is_some_and(|rest| rest.starts_with(['d', 'D', 'w', 'W', 's', 'S']))
}

/// The spelling of the escape that opens `text`, and its length there.
fn escape(text: &str, in_class: bool) -> (String, usize) {
    let Some(letter) = text[1..].chars().next() else { return (text.into(), 1) };
    let length = 1 + letter.len_utf8();
    let after = &text[length..];
    let mut piece = match letter {
        'd' => "[0-9]".into(),
        'D' => "[^0-9]".into(),
        'w' => "[0-9A-Za-z_]".into(),
        'W' => "[^0-9A-Za-z_]".into(),
        'b' if in_class => r"\x08".into(),
        '0' => r"\x00".into(),
        'c' if after.starts_with(|c: char| c.is_ascii_alphabetic()) => {
            return (format!(r"\x{:02x}", after.as_bytes()[0] % 32), 3);
        }
        'p' | 'P' | 'u' if after.starts_with('{') => {
            let length = text.find('}').map_or(text.len(), |end| end + 1);
            return (text[..length].into(), length);
        }
        _ if letter.is_ascii_alphanumeric() => text[..length].into(),
        _ => regex_syntax::escape(&letter.to_string()),
    };
    // No range starts at a class.
    if in_class && is_shorthand(text) && after.starts_with('-') {
        piece += r"\-";
        return (piece, length + 1);
    }
    (piece, length)
}
