//! Writes to stdout and stderr, and keeps users' text from acting on the terminal.

use std::io::{ErrorKind, Write};

use console::style;
use precedent_engine::{Error, Result};
use serde::Serialize;

/// A reader that has gone, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Environment(format!("cannot print the result ({error}); send it somewhere else")))
        }
        _ => Ok(()),
    }
}

pub fn eprint(text: &str) {
    // There is nowhere left to report a failure.
    let _ = std::io::stderr().write_all(text.as_bytes());
}

pub fn error(message: &str) -> String {
    format!("{} {}\n", style("error:").for_stderr().red().bold(), block(message))
}

pub fn warning(message: &str) -> String {
    format!("{} {}\n", style("warning:").for_stderr().yellow().bold(), block(message))
}

pub fn json(value: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(value).expect("reports have only text keys");
    // serde escapes the controls below the space, and no others.
    escape(&text, &['\n'], |character| format!("\\u{:04x}", u32::from(character))) + "\n"
}

/// Text that must stay on one line.
pub fn line(text: impl AsRef<str>) -> String {
    escape(text.as_ref(), &[], |character| character.escape_default().to_string())
}

/// Text that keeps its lines and tabs.
pub fn block(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), &['\n', '\t'], |character| character.escape_default().to_string())
}

fn escape(text: &str, kept: &[char], spell: impl Fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders_text = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if (character.is_control() || reorders_text) && !kept.contains(&character) {
            escaped += &spell(character);
        } else {
            escaped.push(character);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "é\x1b[2J\u{9b}\u{202e}\r\tx\ny";

    #[test]
    fn controls_are_spelled_out() {
        assert_eq!(line(HOSTILE), r"é\u{1b}[2J\u{9b}\u{202e}\r\tx\ny");
        assert_eq!(block(HOSTILE), "é\\u{1b}[2J\\u{9b}\\u{202e}\\r\tx\ny");
    }

    #[test]
    fn json_holds_no_control_and_reads_back() {
        assert_eq!(json(&HOSTILE).trim_end(), r#""é\u001b[2J\u009b\u202e\r\tx\ny""#);
        assert_eq!(serde_json::from_str::<String>(&json(&HOSTILE)).unwrap(), HOSTILE);
    }
}
