//! Writes `React.createElement` calls as JSX, where the test file may hold it.

use precedent_corpus::case::print::Printer;
use precedent_corpus::case::{Arg, Expr, Piece, Step};

use crate::generate::draft::code;
use crate::generate::names::is_identifier;
use crate::generate::scene::Scene;

/// In characters, on one line.
const MAX_PROPS: usize = 56;

pub fn restore(scene: &Scene, printer: &Printer, step: &mut Step) {
    if !matches!(scene.test_file.extension(), Some("tsx" | "jsx")) {
        return;
    }
    if let Step::Bind { name, value: Expr::Member(rendered, member), .. } = step
        && name == member
        && name == "container"
    {
        *step = Step::Do(code("const { container } = §", [(**rendered).clone()]));
    }
    step.rewrite(&mut |expr| {
        let Expr::Call(callee, args) = expr else { return };
        if matches!(&**callee, Expr::Member(react, method) if method == "createElement" && matches!(&**react, Expr::Symbol(symbol) if symbol.name == "React"))
            && let Some(element) = element(printer, args)
        {
            *expr = element;
        }
    });
}

/// Whether JSX compiles to calls of `React`, which must then be imported.
pub fn needs_react(scene: &Scene) -> bool {
    scene.module.imports.iter().any(|import| import.name == "React" && !import.types_only)
}

fn element(printer: &Printer, args: &[Arg]) -> Option<Expr> {
    let text = |text: &str| Piece::Text(text.into());
    let tag = match &args.first()?.value {
        Expr::Text(tag) if is_identifier(tag) && tag.starts_with(char::is_lowercase) => text(tag),
        Expr::Symbol(symbol) if !symbol.name.starts_with(char::is_uppercase) => return None,
        component @ (Expr::Symbol(_) | Expr::Member(..)) => Piece::Expr(component.clone()),
        _ => return None,
    };
    let mut attributes: Vec<Vec<Piece>> = Vec::new();
    match args.get(1).map(|props| &props.value) {
        None | Some(Expr::Null) => {}
        Some(Expr::Map(entries)) => {
            for (key, value) in entries {
                if let Expr::Spread(_) = key {
                    attributes.push(vec![text("{"), Piece::Expr(key.clone()), text("}")]);
                    continue;
                }
                let Expr::Text(name) = key else { return None };
                is_identifier(&name.replace('-', "_")).then_some(())?;
                attributes.push(match value {
                    Expr::Bool(true) => vec![text(name)],
                    Expr::Text(plain) if plain.chars().all(|c| c.is_ascii_alphanumeric() || " _-.,:/".contains(c)) => {
                        vec![text(&format!("{name}=\"{plain}\""))]
                    }
                    value => vec![text(&format!("{name}={{")), Piece::Expr(value.clone()), text("}")],
                });
            }
        }
        Some(props) => attributes.push(vec![text("{..."), Piece::Expr(props.clone()), text("}")]),
    }
    let is_long = attributes.len() > 3 || (attributes.len() > 1 && printer.expr(&args[1].value).len() > MAX_PROPS);
    let gap = if is_long { format!("\n{}", printer.indent) } else { " ".into() };
    let mut pieces = vec![text("<"), tag.clone()];
    pieces.extend(attributes.into_iter().flat_map(|attribute| std::iter::once(text(&gap)).chain(attribute)));
    let children = args.get(2..).unwrap_or_default();
    pieces.push(text(match (is_long, children.is_empty()) {
        (true, true) => "\n/>",
        (true, false) => "\n>",
        (false, true) => " />",
        (false, false) => ">",
    }));
    pieces.extend(children.iter().flat_map(|child| [text("{"), Piece::Expr(child.value.clone()), text("}")]));
    pieces.extend((!children.is_empty()).then(|| [text("</"), tag, text(">")]).into_iter().flatten());
    Some(Expr::Code { pieces, atomic: true })
}
