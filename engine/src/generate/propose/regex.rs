//! Makes strings that a regular expression matches.

use fastrand::Rng;
use itertools::Itertools;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

const SAMPLES: usize = 6;
const MAX_LENGTH: usize = 200;
/// A class gives one of these where it can, so that samples read well.
const LIKED: [&str; 3] = ["abcx", "1235", "AB -_.,"];

/// None for what `regex_syntax` cannot read, such as a look-ahead.
pub fn samples(source: &str, rng: &mut Rng) -> Vec<String> {
    let source = source.replace("\\Z", "$").replace("\\/", "/");
    let is_verbose = source.contains('\n');
    let Ok(hir) = ParserBuilder::new().ignore_whitespace(is_verbose).build().parse(&source) else { return Vec::new() };
    let sample = |_| {
        let mut text = String::new();
        write(&hir, rng, &mut text);
        text
    };
    (0..SAMPLES).map(sample).filter(|text| text.len() < MAX_LENGTH).unique().collect()
}

fn write(hir: &Hir, rng: &mut Rng, text: &mut String) {
    if text.len() >= MAX_LENGTH {
        return;
    }
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            let has = |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
            let liked =
                LIKED.iter().map(|group| group.chars().filter(has).collect_vec()).find(|group| !group.is_empty());
            text.extend(
                liked
                    .and_then(|group| rng.choice(group))
                    .or_else(|| rng.choice(class.ranges()).map(|range| range.start())),
            );
        }
        HirKind::Repetition(repetition) => {
            let least = repetition.min.min(MAX_LENGTH as u32);
            let most = repetition.max.unwrap_or(u32::MAX).min(least + 2);
            (0..rng.u32(least..=most)).for_each(|_| write(&repetition.sub, rng, text));
        }
        HirKind::Capture(capture) => write(&capture.sub, rng, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, rng, text)),
        HirKind::Alternation(options) => rng.choice(options).into_iter().for_each(|option| write(option, rng, text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_have_the_shape_that_the_expression_asks_for() {
        let found = samples(r"^(?P<major>\d+)\.(rc|beta)[x-z]{2}$", &mut Rng::with_seed(1));
        assert!(found.len() > 1);
        for text in found {
            let (major, rest) = text.split_once('.').unwrap();
            assert!(major.parse::<u32>().is_ok() && ["rcxx", "betaxx"].contains(&rest), "{text}");
        }
        assert!(samples("(?=a)b", &mut Rng::with_seed(1)).is_empty());
        assert!(samples("(a{900}){900}", &mut Rng::with_seed(1)).is_empty());
    }
}
