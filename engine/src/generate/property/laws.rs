//! Proposes the algebraic laws that a function's shape allows.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};
use precedent_corpus::mine::words;
use precedent_corpus::source::Function;

use super::claim::{Claim, Property};
use super::signature::{Signature, kind_of};
use crate::generate::desk::callee;
use crate::generate::draft::code;
use crate::generate::scene::Scene;

/// Words by which a function's name shows that it undoes another's.
const OPPOSITES: &str = "encode:decode serialize:deserialize format:parse stringify:parse dumps:loads dump:load pack:unpack \
    compress:decompress encrypt:decrypt to:from escape:unescape quote:unquote";
/// Parts of the names of functions that are meant to be idempotent.
const SETTLERS: &str = "normal canon clean sanit slug trim strip sort dedup uniq clamp";

pub fn laws(scene: &Scene, signature: &Signature) -> Vec<Property> {
    let (args, kinds) =
        (signature.variables(), signature.params.iter().map(|(_, domain)| kind_of(domain)).collect_vec());
    let law = |title: &str, steps, actual, expected| Property {
        is_law: true,
        ..signature.property(title, steps, Claim::Equal(actual, expected))
    };
    let with_first = |first: Expr| signature.call([first].into_iter().chain(args[1..].iter().cloned()));
    let (result, whole) = (Expr::var("result"), signature.call(args.clone()));
    let mut found = if signature.is_identity { Vec::new() } else { round_trips(scene, signature) };
    let is_closed = signature.result == kinds[0] && kinds[0] != '?';
    if is_closed && !signature.is_identity {
        // Most inputs are left as they are by many a function, so a near miss of these is news only by its name.
        let involution = law("is its own inverse", Vec::new(), with_first(whole.clone()), args[0].clone());
        found.push(Property { is_law: false, ..involution });
        let idempotence = law("is idempotent", vec![signature.bound()], with_first(result.clone()), result);
        let name = signature.function.name.to_lowercase();
        found.push(Property { is_law: SETTLERS.split(' ').any(|word| name.contains(word)), ..idempotence });
    }
    if is_closed && kinds == ['t'] {
        found.extend(acceptances(scene, signature));
    }
    let ([a, b], [(_, domain), (_, other)]) = (&args[..], &signature.params[..]) else { return found };
    let of = |left: &Expr, right: &Expr| signature.call([left.clone(), right.clone()]);
    if domain == other {
        found.push(law("is commutative", Vec::new(), whole.clone(), of(b, a)));
    }
    if domain == other && is_closed {
        let c = Expr::var(if args.contains(&Expr::var("c")) { "third" } else { "c" });
        let mut associative = law("is associative", Vec::new(), of(&whole, &c), of(a, &of(b, &c)));
        associative.params.extend(c.as_var().map(|name| (name.into(), domain.clone())));
        found.push(associative);
    }
    let units = match kinds[1] {
        'n' => vec![Expr::Int(0), Expr::Int(1)],
        't' => vec![Expr::text("")],
        'N' | 'T' | 'L' | 'l' => vec![Expr::list(Vec::new())],
        _ => Vec::new(),
    };
    for unit in units.iter().chain((domain == other).then_some(a)).filter(|_| is_closed) {
        let second = if unit == a {
            "the same".into()
        } else if let Expr::Int(n) = unit {
            n.to_string()
        } else {
            "empty".into()
        };
        let title = format!("returns {} when {} is {second}", signature.name(0), signature.name(1));
        let mut identity = Property { is_law: false, ..law(&title, Vec::new(), of(a, unit), a.clone()) };
        identity.params.truncate(1);
        found.push(identity);
    }
    found
}

/// A predicate of the module may accept all that a function gives, or all that it completes, as with a check digit.
fn acceptances(scene: &Scene, signature: &Signature) -> Vec<Property> {
    let (given, result) = (signature.variables().remove(0), Expr::var("result"));
    let texts = [("gives", result.clone()), ("completes", code("§ + §", [given, result]))];
    let predicates =
        scene.module.functions.iter().filter(|it| words(&it.name).first().is_some_and(|word| word == "is"));
    let accepts = |(predicate, (verb, text)): (&Function, (&str, Expr))| {
        let claim = Claim::Holds(callee(scene, predicate)?.call([text]));
        Some(signature.property(&format!("{verb} what {} accepts", predicate.name), vec![signature.bound()], claim))
    };
    predicates.cartesian_product(texts).filter_map(accepts).collect()
}

/// Any function may be the inverse that takes the result, and otherwise only parameters of the same names.
fn round_trips(scene: &Scene, signature: &Signature) -> Vec<Property> {
    let args = signature.variables();
    let trip = |inverse: &Function| {
        let needed = inverse.params.iter().skip(1).filter(|param| !param.optional);
        let same = |name: &str| signature.params.iter().skip(1).position(|(param, _)| param.name == name);
        let rest: Vec<_> = needed.map(|param| Some(args[same(&param.name)? + 1].clone())).collect::<Option<_>>()?;
        let back = callee(scene, inverse)?.call([signature.call(args.clone())].into_iter().chain(rest));
        let back = if inverse.is_generator {
            code(if scene.is_python() { "list(§)" } else { "[...§]" }, [back])
        } else {
            back
        };
        let property = signature.property(
            &format!("is undone by {}", inverse.name),
            Vec::<Step>::new(),
            Claim::Equal(back, args[0].clone()),
        );
        Some(Property { is_law: are_opposites(&signature.function.name, &inverse.name), ..property })
    };
    let others = scene
        .module
        .functions
        .iter()
        .filter(|it| it.name != signature.function.name && !it.params.is_empty() && !it.is_async);
    others.filter_map(trip).collect()
}

/// `encodeUrl` and `decodeUrl`, or `hexToRgb` and `rgbToHex`.
fn are_opposites(name: &str, inverse: &str) -> bool {
    let (own, other) = (words(name), words(inverse));
    let is_turned = |(own, other): (&String, &String)| {
        own == other || OPPOSITES.split_whitespace().contains(&format!("{own}:{other}").as_str())
    };
    own.len() == other.len() && (own.iter().zip(&other).all(is_turned) || own.iter().eq(other.iter().rev()))
}
