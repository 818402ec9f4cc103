//! The values of `format` that constrain a string.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::OnceLock;

use fancy_regex::Regex;

use crate::pattern::Pattern;

pub struct TextFormat {
    names: &'static str,
    /// The list of templates that its values are drawn from.
    pub list: &'static str,
    /// An expression for the whole text, in which `<name>` stands for one of `PARTS`.
    shape: &'static str,
    also: fn(&str) -> bool,
    compiled: OnceLock<Regex>,
}

const PARTS: [(&str, &str); 6] = [
    ("<date>", r"[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"),
    ("<time>", r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]+)?([Zz]|[+-]([01][0-9]|2[0-3]):[0-5][0-9])"),
    ("<label>", r"[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?"),
    ("<atom>", r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"),
    ("<uri>", r"([A-Za-z0-9._~!$&'()*+,;=:@/?-]|%[0-9A-Fa-f]{2})*"),
    ("<pointer>", r"(/([^~/]|~[01])*)*"),
];

const fn format(names: &'static str, list: &'static str, shape: &'static str, also: fn(&str) -> bool) -> TextFormat {
    TextFormat { names, list, shape, also, compiled: OnceLock::new() }
}

static FORMATS: [TextFormat; 17] = [
    format("date-time", "moment", "<date>[Tt]<time>", is_in_month),
    format("date", "date", "<date>", is_in_month),
    format("time", "time", "<time>", |_| true),
    format("duration", "duration", "P([0-9]+W|([0-9]+[YMD])*(T([0-9]+[HMS])+)?)", |text| text.len() > 1),
    format("email idn-email", "email", r"<atom>(\.<atom>)*@<label>(\.<label>)+", |_| true),
    format("hostname idn-hostname", "host", r"<label>(\.<label>)*", |text| text.len() <= 253),
    format("ipv4", "ipv4", ".*", |text| text.parse::<Ipv4Addr>().is_ok()),
    format("ipv6", "ipv6", ".*", |text| text.parse::<Ipv6Addr>().is_ok()),
    format("uri iri url", "url", "[A-Za-z][A-Za-z0-9+.-]*:<uri>(#<uri>)?", |_| true),
    format("uri-reference iri-reference", "url", "<uri>(#<uri>)?", |_| true),
    format("uri-template", "url", r"<uri>(\{[+#./;?&]?[A-Za-z0-9_,*:.]+\}<uri>)*", |_| true),
    format("uuid", "uuid", "[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}", |_| true),
    format("json-pointer", "pointer", "<pointer>", |_| true),
    format("relative-json-pointer", "relative_pointer", "(0|[1-9][0-9]*)(#|<pointer>)", |_| true),
    format("regex", "regex", "(?s).*", |text| Pattern::new(text).is_ok()),
    format("byte", "base64", "[A-Za-z0-9+/]*={0,2}", |text| text.len().is_multiple_of(4)),
    format("decimal", "decimal", r"-?[0-9]+(\.[0-9]+)?", |_| true),
];

/// OpenAPI's formats that say how a value is stored or shown.
pub fn is_descriptive(name: &str) -> bool {
    ["int32", "int64", "float", "double", "binary", "password"].contains(&name)
}

/// Of a text that begins with a date.
fn is_in_month(text: &str) -> bool {
    let number = |range: std::ops::Range<usize>| text[range].parse::<u32>().unwrap_or_default();
    let year = number(0..4);
    let days = match number(5..7) {
        2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    number(8..10) <= days
}

impl TextFormat {
    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.names.split(' ').any(|known| known == name))
    }

    pub fn accepts(&self, text: &str) -> bool {
        let regex = self.compiled.get_or_init(|| {
            let shape = PARTS.iter().fold(self.shape.to_owned(), |shape, (name, part)| shape.replace(name, part));
            Regex::new(&format!("^(?:{shape})$")).expect("the shapes are valid")
        });
        regex.is_match(text).unwrap_or(false) && (self.also)(text)
    }
}
