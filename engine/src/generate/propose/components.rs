//! Renders React components through Testing Library, and fires events at what they show.

use precedent_corpus::case::{Check, Expr, Item, Step};
use precedent_corpus::source::Function;

use super::Proposer;
use super::types::Want;
use crate::generate::draft::{Builder, Draft, Look, code};
use crate::generate::names::{external, named};

const LIBRARY: &str = "@testing-library/react";
/// An event, and the elements at which it is worth firing.
const EVENTS: [(&str, &str); 7] = [
    ("click", "button"),
    ("click", "button"),
    ("click", "a, input, li"),
    ("mouseOver", "button"),
    ("focus", "button, input"),
    ("submit", "form"),
    ("change", "input, select, textarea"),
];

impl Proposer<'_> {
    pub(super) fn is_component(&self, function: &Function) -> bool {
        let has_jsx = matches!(self.scene.module.path.extension(), Some("tsx" | "jsx" | "js"));
        has_jsx
            && function.name.starts_with(char::is_uppercase)
            && function.params.len() <= 2
            && self.scene.runner.has(LIBRARY)
    }

    pub(super) fn render(&mut self, builder: &mut Builder, component: &Expr, function: &Function) -> Option<()> {
        let given = self.given_arguments(builder, &function.params).and_then(|args| args.into_iter().next());
        let props = given.map(|arg| arg.value).or_else(|| {
            Some(self.argument(builder, &Want { name: "props".into(), ..Want::of(function.params.first()?) }, 0))
        });
        let create = external("react", "React", Item::Default).member("createElement");
        let element = create.call(std::iter::once(component.clone()).chain(props));
        builder.bind("container", named(LIBRARY, "render").call([element]).member("container"));
        Some(())
    }

    pub(super) fn fire_event(&mut self, draft: &mut Draft) -> Option<()> {
        let container = Expr::var(container(&draft.steps)?);
        let (event, selector) = self.rng.choice(EVENTS)?;
        let target =
            container.member("querySelectorAll").call([Expr::text(selector)]).index(Expr::Int(self.rng.i64(0..5)));
        let typed = (event == "change").then(|| code("{ target: { value: § } }", [Expr::text("hello")]));
        draft
            .steps
            .push(Step::Do(named(LIBRARY, "fireEvent").member(event).call(std::iter::once(target).chain(typed))));
        Some(())
    }
}

/// The variable that holds what was rendered.
fn container(steps: &[Step]) -> Option<&str> {
    steps.iter().rev().find_map(|step| match step {
        Step::Bind { name, value: Expr::Member(_, member), .. } if member == "container" => Some(name.as_str()),
        _ => None,
    })
}

/// What a user would see of a rendered component.
pub fn looks(draft: &Draft) -> Vec<Look> {
    let Some(container) = container(&draft.steps).map(Expr::var) else { return Vec::new() };
    let of_each = |selector: &str, read: &str| {
        let all = container.clone().member("querySelectorAll").call([Expr::text(selector)]);
        let body = Box::new(Expr::verbatim(format!("element.{read}")));
        Expr::global("Array")
            .member("from")
            .call([all, Expr::Lambda { params: vec!["element".into()], body, is_async: false }])
    };
    let seen = [
        container.clone().member("textContent"),
        of_each("button", "disabled"),
        of_each("[class]", "className"),
        of_each("[aria-label]", "getAttribute('aria-label')"),
        of_each("[style]", "getAttribute('style')"),
        of_each("*", "localName"),
    ];
    seen.into_iter().map(|actual| Look { actual, check: Check::Truthy(true) }).collect()
}

/// `container.querySelector('button')?.disabled`, for an assertion of one of `looks` that found just one element.
pub fn name_only_element(step: &mut Step) {
    let Step::Expect { actual: Expr::Call(_, args), check: Check::Equal(Expr::Seq(_, items)) } = step else { return };
    let ([all, each], [only]) = (&args[..], &items[..]) else { return };
    let (Expr::Call(query, selector), Expr::Lambda { body, .. }) = (&all.value, &each.value) else { return };
    let (Expr::Member(container, _), Some(read)) =
        (&**query, body.as_verbatim().and_then(|it| it.strip_prefix("element.")))
    else {
        return;
    };
    let element = Expr::Call(Box::new((**container).clone().member("querySelector")), selector.clone());
    *step = Step::Expect { actual: code(&format!("§?.{read}"), [element]), check: Check::Same(only.clone()) };
}
