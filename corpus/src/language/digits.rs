//! Reads digits, for the literals of both languages.

use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::str::Chars;

/// Longer integers are left as code: converting them takes quadratic time.
const MAX_DIGITS: usize = 2_000;

/// The decimal digits of a lower-case integer literal of any size, such as `0xff`.
pub(super) fn decimal(written: &str) -> Option<String> {
    let (radix, digits) = match written.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, written),
    };
    if digits.is_empty() || digits.len() > MAX_DIGITS {
        return None;
    }
    let mut reversed = vec![0];
    for digit in digits.chars() {
        let mut carry = digit.to_digit(radix)?;
        for place in &mut reversed {
            let value = *place * radix + carry;
            (*place, carry) = (value % 10, value / 10);
        }
        while carry > 0 {
            reversed.push(carry % 10);
            carry /= 10;
        }
    }
    reversed.into_iter().rev().map(|digit| char::from_digit(digit, 10)).collect()
}

/// Reads the number in an escape such as `\x41`. `count` is at most 8.
pub(super) fn take_digits(chars: &mut Peekable<Chars>, radix: u32, count: RangeInclusive<usize>) -> Option<u32> {
    let digits: String = std::iter::from_fn(|| chars.next_if(|next| next.is_digit(radix))).take(*count.end()).collect();
    u32::from_str_radix(&digits, radix).ok().filter(|_| count.contains(&digits.len()))
}
