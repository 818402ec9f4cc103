//! Prints a pack as JSON with one step, recipe or example a line, so that its diffs can be read.

use std::io::{Result, Write};

use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, PrettyFormatter, Serializer};

use super::format::Pack;

/// The pack, its lists, their records, and the lists in those.
const LEVELS_SPREAD: usize = 4;

pub fn print(pack: &Pack) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pack.serialize(&mut Serializer::with_formatter(&mut bytes, Layout { spread: PrettyFormatter::new(), level: 0 }))?;
    bytes.push(b'\n');
    Ok(bytes)
}

struct Layout {
    spread: PrettyFormatter<'static>,
    level: usize,
}

/// Each method goes to the formatter for its level, which the numbers change before and after.
macro_rules! by_level {
    ($($name:ident($($first:ident)?) $before:literal $after:literal;)+) => {$(
        fn $name<W: ?Sized + Write>(&mut self, writer: &mut W $(, $first: bool)?) -> Result<()> {
            self.level += $before;
            let is_spread = self.level <= LEVELS_SPREAD;
            self.level -= $after;
            if is_spread { self.spread.$name(writer $(, $first)?) } else { CompactFormatter.$name(writer $(, $first)?) }
        }
    )+};
}

impl Formatter for Layout {
    by_level! {
        begin_array() 1 0;
        begin_array_value(first) 0 0;
        end_array_value() 0 0;
        end_array() 0 1;
        begin_object() 1 0;
        begin_object_key(first) 0 0;
        begin_object_value() 0 0;
        end_object_value() 0 0;
        end_object() 0 1;
    }
}
