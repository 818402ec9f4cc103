//! Counters, logs of compared values and mutants for Python's expressions.

use precedent_corpus::syntax::{children, field, sides, token};
use tree_sitter::Node;

use super::statement::forget;
use super::{claim, is_text};
use crate::instrument::operator::{Chain, counterpart};
use crate::instrument::rewrite::{NO_SITE, REMOVED, Rewrite, end_of};

/// Each mutant of a piece of an f-string holds a copy of the rest.
const MAX_PIECES: usize = 8;

const FUNCTION_PAIRS: &[[&str; 2]] = &[["min", "max"], ["any", "all"]];
const METHOD_PAIRS: &[[&str; 2]] =
    &[["startswith", "endswith"], ["upper", "lower"], ["lstrip", "rstrip"], ["ljust", "rjust"], ["find", "rfind"]];

/// Returns the nodes inside to go on with.
pub fn visit<'a>(rewrite: &mut Rewrite<'a>, node: Node<'a>) -> Vec<Node<'a>> {
    let mut inner = children(node);
    match node.kind() {
        // Before Python 3.12, the code in an f-string cannot hold every quote.
        "string" | "concatenated_string" => inner.clear(),
        "subscript" => inner.retain(|child| !is_text(*child)),
        _ => {}
    }
    if node.has_error() || is_misread(rewrite, node) {
        return inner;
    }
    if node.kind() == "boolean_operator" {
        return logical(rewrite, node).unwrap_or_default();
    }
    rewrite_node(rewrite, node);
    inner
}

/// The grammar may take the `*` of `*a.b()` or the `as` of `a or b as c` into an operand.
fn is_misread(rewrite: &Rewrite, node: Node) -> bool {
    rewrite.text(node).starts_with('*')
        || std::iter::successors(field(node, "right"), |right| field(*right, "right")).any(|n| n.kind() == "as_pattern")
}

/// The grammar reads `a & b ^ c` as `a & (b ^ c)`.
fn holds_xor(node: Node) -> bool {
    node.kind() == "binary_operator"
        && sides(node)
            .is_some_and(|(left, operator, right)| operator.kind() == "^" || holds_xor(left) || holds_xor(right))
}

fn rewrite_node(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    match node.kind() {
        "comparison_operator" => comparison(rewrite, node)?,
        "binary_operator" => {
            let (left, operator, right) = sides(node)?;
            if !matches!(operator.kind(), "**" | "@") && !holds_xor(node) && !is_text(left) && !is_text(right) {
                rewrite.arithmetic(node);
            }
        }
        "augmented_assignment" => rewrite.augmented_assignment(node)?,
        "not_operator" => rewrite.drop_unary(node, field(node, "argument")?, "not")?,
        "unary_operator" if token(node, "-").is_some() => rewrite.drop_unary(node, field(node, "argument")?, "-")?,
        "conditional_expression" | "if_clause" => {
            let condition = *children(node).get(usize::from(node.kind() != "if_clause"))?;
            rewrite.test(condition, condition, false, claim::of(rewrite.syntax, condition), &[true, false]);
        }
        "for_in_clause" => rewrite.edits.close(end_of(node), format!(" if {}", rewrite.counter("spend()"))),
        "lambda" => {
            let body = field(node, "body").filter(|body| body.kind() != "as_pattern")?;
            let site = rewrite.entry(node);
            rewrite.wrap(body, rewrite.counter(&format!("enter({site}) or (")), ")");
            forget(rewrite, body);
        }
        "call" => call(rewrite, node)?,
        "subscript" => {
            let [table, key] = children(node)[..] else { return None };
            if matches!(key.kind(), "identifier" | "attribute" | "call")
                && !rewrite.at_import
                && !rewrite.text(key).starts_with('*')
            {
                rewrite.pass(table, "within", "");
                rewrite.pass(key, "key", "");
            }
        }
        "integer" | "float" => rewrite.number(node)?,
        "true" | "false" => rewrite.substitute(node, rewrite.boolean(node.kind() == "false")),
        "string" | "concatenated_string" => text(rewrite, node)?,
        "list" if !children(node).is_empty() => rewrite.substitute(node, "[]"),
        "dictionary" if !children(node).is_empty() => rewrite.substitute(node, "{}"),
        _ => {}
    }
    Some(())
}

/// A string is emptied, and an f-string loses each piece of its text in turn.
fn text(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    let parts = if node.kind() == "string" { vec![node] } else { children(node) };
    let inner: Vec<Node> = parts.iter().flat_map(|part| children(*part)).collect();
    let pieces: Vec<&Node> = inner.iter().filter(|piece| piece.kind() == "string_content").collect();
    let has_fields = inner.iter().any(|piece| piece.kind() == "interpolation");
    let fits_line = parts.iter().all(|part| !rewrite.text(*part).contains('\n'));
    if !has_fields || !fits_line || !(1..=MAX_PIECES).contains(&pieces.len()) {
        let prefix = if rewrite.text(*inner.first()?).contains(['b', 'B']) { "b" } else { "" };
        let other = if pieces.is_empty() && !has_fields { "mutant" } else { "" };
        rewrite.substitute(node, &format!("{prefix}\"{other}\""));
        return Some(());
    }
    for piece in pieces {
        let kept = |part: &Node| -> String {
            children(*part).iter().filter(|other| *other != piece).map(|other| rewrite.text(*other)).collect()
        };
        let replacement = parts.iter().map(kept).collect::<Vec<_>>().join(" ");
        let shown = [rewrite.excerpt(*piece), REMOVED.into()];
        let mutant = rewrite.mutant_shown(*piece, String::new(), shown)?;
        rewrite.switch_to(node, mutant, &replacement);
    }
    Some(())
}

fn logical<'a>(rewrite: &mut Rewrite<'a>, node: Node<'a>) -> Option<Vec<Node<'a>>> {
    let chain = Chain::of(node)?;
    let is_or = chain.operators[0].kind() == "or";
    let swapped = rewrite.swap_chain(node, &chain, if is_or { "and" } else { "or" }).map(|mutant| rewrite.at(mutant));
    if rewrite.is_condition(node) {
        // Negating the whole and each operand swaps the operator.
        let negation = swapped.map(|swapped| format!("{swapped}^")).unwrap_or_default();
        rewrite.wrap(node, format!("({negation}("), "))");
        for &operand in &chain.operands {
            rewrite.edits.open(operand.start_byte(), &negation);
            rewrite.test(operand, operand, false, claim::of(rewrite.syntax, operand), &[!is_or]);
        }
        return Some(chain.operands);
    }
    // `a or b` becomes `(stops(a) or (b,))[0]`, where the operator is a value that a mutant can switch.
    let stops_when = format!("{}{}", if is_or { "not " } else { "" }, swapped.as_deref().unwrap_or("False"));
    rewrite.wrap(node, "(", ")[0]");
    for (&operand, &after) in chain.operands.iter().zip(&chain.operators) {
        let site = rewrite.both_ways(operand, false, claim::of(rewrite.syntax, operand));
        rewrite.pass(operand, "stops", &format!("{stops_when},{site}"));
        rewrite.replace(after, "or");
    }
    rewrite.wrap(*chain.operands.last()?, "(", ",)");
    Some(chain.operands)
}

fn comparison(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    let operands = children(node);
    let operators: Vec<Node> = node.children_by_field_name("operators", &mut node.walk()).collect();
    let is_odd = |operator: &Node| operator.kind() == "<>" || rewrite.text(*operator).contains('\n');
    if operands.len() != operators.len() + 1 || operators.iter().any(is_odd) {
        return None;
    }
    let is_chain = operators.len() > 1;
    for (pair, &operator) in operands.windows(2).zip(&operators) {
        let (left, right) = (pair[0], pair[1]);
        let boundary = rewrite.boundary(left, operator.kind(), claim::equal(rewrite.syntax, left, right));
        let symbol = rewrite.symbol(left, operator, right);
        if is_chain {
            rewrite.pass(left, "Link", &format!("{symbol},{boundary}"));
        } else if boundary == NO_SITE {
            rewrite.wrap(node, format!("({symbol})("), ")");
        } else {
            rewrite.pass(node, "order", &format!("{symbol},{boundary}"));
        }
        rewrite.replace(operator, if is_chain { "<" } else { "," });
    }
    if is_chain {
        rewrite.pass(*operands.last()?, "Link", "None,0");
    }
    Some(())
}

fn call(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    let callee = field(node, "function")?;
    if callee.kind() == "identifier" {
        let name = rewrite.text(callee);
        let has_one_argument = field(node, "arguments").is_some_and(|arguments| children(arguments).len() == 1);
        let reorders = matches!(name, "sorted" | "reversed") && has_one_argument;
        let slip = counterpart(FUNCTION_PAIRS, name).or(reorders.then_some("list"))?;
        let mutant = rewrite.mutant_shown(callee, slip.into(), [format!("{name}(…)"), format!("{slip}(…)")])?;
        rewrite.switch_to(callee, mutant, &rewrite.counter(&format!("builtins.{slip}")));
        return Some(());
    }
    let (receiver, attribute) = (field(callee, "object")?, field(callee, "attribute")?);
    swap_method(rewrite, callee, receiver, attribute);
    let log = match rewrite.text(attribute) {
        "startswith" | "endswith" | "find" | "rfind" | "index" | "count" | "split" | "partition" => "sought",
        "get" | "pop" => "key",
        _ => return None,
    };
    let first = *children(field(node, "arguments").filter(|list| list.kind() == "argument_list")?).first()?;
    if first.kind() != "keyword_argument" && !rewrite.text(first).starts_with('*') {
        rewrite.pass(receiver, "within", "");
        rewrite.pass(first, log, "");
    }
    Some(())
}

/// Swaps a method for its counterpart, or for one that returns its receiver.
fn swap_method(rewrite: &mut Rewrite, callee: Node, receiver: Node, attribute: Node) -> Option<()> {
    let (name, dot) = (rewrite.text(attribute), token(callee, ".")?);
    let (original, mut getter, mut quoted) =
        (format!(".{name}(…)"), rewrite.counter("builtins.getattr"), format!("\"{name}\""));
    if let Some(slip) = counterpart(METHOD_PAIRS, name) {
        let mutant = rewrite.mutant_shown(attribute, slip.into(), [original, format!(".{slip}(…)")])?;
        quoted = rewrite.switch(mutant, &format!("\"{slip}\""), &quoted);
    } else if matches!(name, "strip" | "replace" | "copy") {
        let skipped = format!("(lambda it: lambda *_, **__: it)({})", rewrite.text(receiver));
        let mutant = rewrite.mutant_shown(callee, skipped, [original, REMOVED.into()])?;
        getter = rewrite.switch(mutant, &rewrite.counter("skip_method"), &getter);
    } else {
        return None;
    }
    rewrite.wrap(callee, format!("({getter})("), ")");
    rewrite.replace(dot, ",");
    rewrite.replace(attribute, &quoted);
    Some(())
}
