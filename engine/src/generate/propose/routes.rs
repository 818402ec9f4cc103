//! Sends a request to each route that the sources declare, in the way in which the team's tests send theirs.

use std::collections::BTreeSet;

use itertools::Itertools;
use precedent_corpus::case::{Arg, Expr};
use precedent_corpus::mine::Suite;
use precedent_corpus::syntax::{Syntax, children, field, walk};
use precedent_corpus::text::is_among;
use tree_sitter::Node;

use super::Proposer;
use super::types::Want;
use crate::TestType;
use crate::generate::draft::{Builder, Draft};
use crate::generate::level::{Entrance, VERBS, entrance};

const MAX_MODELS: usize = 6;
const MAX_DRAFTS: usize = 400;
/// The last names of the expressions that hold a request's body.
const BODIES: &str = "body json get_json() json() data payload";

#[derive(Default)]
struct Declared {
    /// Each verb with its path.
    routes: BTreeSet<(String, String)>,
    /// The paths at which routers are mounted.
    prefixes: BTreeSet<String>,
    /// What the code reads of a body.
    fields: BTreeSet<String>,
}

impl Proposer<'_> {
    /// None but for end-to-end tests. Each of the team's requests is taken both as a model and as a set-up.
    pub fn routed(&mut self, suites: &[(u8, &Suite)]) -> Vec<Draft> {
        let scene = self.scene;
        let replays =
            if scene.settings.test_type == TestType::E2e { self.replays(suites, MAX_DRAFTS) } else { Vec::new() };
        let route =
            |draft: &Draft| if let Entrance::Request(route) = entrance(scene, draft)? { Some(route) } else { None };
        let models = replays.iter().filter(|draft| route(draft).is_some()).unique_by(|draft| route(draft));
        let models = models.take(MAX_MODELS).collect_vec();
        if models.is_empty() {
            return Vec::new();
        }
        let (sources, path, mut declared) = (scene.sources, &scene.module.path, Declared::default());
        let imported = suites.iter().flat_map(|(_, suite)| &suite.imports).unique();
        let loaded = imported.flat_map(|file| sources.reachable_from(file).into_iter().chain([file.clone()])).unique();
        for file in loaded.filter(|file| sources.leads_to(file, path)) {
            Syntax::read(&sources.workspace.root, &file).iter().for_each(|syntax| declared.read(syntax));
        }
        let mut entry = |name: &String| {
            let want = Want { name: name.clone(), ..Want::default() };
            let mut values = (0..4).map(|_| self.value(&mut Builder::default(), &want, 1));
            Some((Expr::text(name), values.find(Expr::is_literal)?))
        };
        let body = Expr::Map(declared.fields.iter().filter_map(&mut entry).collect());
        let prefixes = std::iter::once("").chain(declared.prefixes.iter().map(String::as_str));
        let tries = itertools::iproduct!(models, prefixes.collect_vec(), &declared.routes, [false, true]);
        let draft = |(model, prefix, (verb, path), follows): (&Draft, &str, &(String, String), bool)| {
            let mut draft = Draft { origin: Default::default(), subject: None, ..model.clone() };
            let mut action = draft.steps.last()?.exprs()[0].clone();
            let path = format!(
                "{}{}",
                prefix.trim_end_matches('/'),
                if path == "/" && !prefix.is_empty() { "" } else { path }
            );
            redirect(&mut action, verb, &path, is_among("post put patch", verb).then_some(&body), scene.is_python());
            draft.steps.truncate(draft.steps.len() - usize::from(!follows));
            let mut builder = Builder::before(&draft, draft.steps.len());
            builder.bind("response", action);
            builder.insert(&mut draft);
            Some(draft)
        };
        tries.filter_map(draft).take(MAX_DRAFTS).collect()
    }
}

/// Keeps a request's client and headers, and its body if it has one and is to have one.
fn redirect(action: &mut Expr, verb: &str, path: &str, body: Option<&Expr>, is_python: bool) {
    let has_body = action.any(&|expr| match expr {
        Expr::Call(callee, args) => callee.last_name() == Some("send") || args.iter().any(is_body),
        _ => false,
    });
    action.rewrite(&mut |expr| {
        let Expr::Call(callee, args) = expr else { return };
        let Expr::Member(holder, name) = &mut **callee else { return };
        if name == "send" && body.is_none() {
            *expr = (**holder).clone();
        } else if is_among(VERBS, name)
            && !args.is_empty()
            && !matches!(holder.last_name(), Some("json" | "body" | "headers"))
        {
            (*name, args[0].value) = (verb.into(), Expr::text(path));
            args.retain(|arg| body.is_some() || !is_body(arg));
            match body.filter(|_| !has_body).cloned() {
                Some(value) if is_python => args.push(Arg { keyword: Some("json".into()), value }),
                Some(body) => *expr = expr.clone().member("send").call([body]),
                None => {}
            }
        }
    });
}

fn is_body(arg: &Arg) -> bool {
    matches!(arg.keyword.as_deref(), Some("json" | "data"))
}

impl Declared {
    fn read(&mut self, syntax: &Syntax) {
        let last_name = |node: Node| syntax.text_of(node).rsplit('.').next().unwrap_or_default();
        let text = |node: &Node| (node.kind() == "string").then(|| syntax.text_of(*node).trim_matches(['"', '\'']));
        walk(syntax.root(), |node| {
            let parts = children(node);
            match (node.kind(), &parts[..]) {
                ("call" | "call_expression", [callee, args]) => {
                    let (name, args) = (last_name(*callee), children(*args));
                    let first = args.first().and_then(text);
                    let declares = args.len() > 1 || node.parent().is_some_and(|outer| outer.kind() == "decorator");
                    match first {
                        Some(path) if path.starts_with('/') && name == "use" => drop(self.prefixes.insert(path.into())),
                        Some(path) if (path.is_empty() || path.starts_with('/')) && declares => {
                            let listed = args.iter().filter_map(|arg| field(*arg, "value")).flat_map(children);
                            let listed = listed.filter_map(|it| text(&it)).map(str::to_lowercase).collect_vec();
                            let verbs = match name {
                                "route" if listed.is_empty() => vec!["get".into()],
                                "route" => listed,
                                verb => vec![verb.into()],
                            };
                            let verbs = verbs.into_iter().filter(|verb| is_among(VERBS, verb));
                            self.routes.extend(verbs.map(|verb| (verb, filled(path))));
                        }
                        Some(key)
                            if name == "get"
                                && callee.named_child(0).is_some_and(|it| is_among(BODIES, last_name(it))) =>
                        {
                            self.fields.insert(key.into());
                        }
                        _ => {}
                    }
                }
                ("keyword_argument", [name, value]) if syntax.text_of(*name).ends_with("prefix") => {
                    self.prefixes.extend(text(value).map(String::from));
                }
                ("subscript", [holder, key]) if is_among(BODIES, last_name(*holder)) => {
                    self.fields.extend(text(key).map(String::from));
                }
                ("member_expression", [holder, key]) if last_name(*holder) == "body" => {
                    self.fields.insert(syntax.text_of(*key).into());
                }
                ("variable_declarator", [pattern, value]) if last_name(*value) == "body" => {
                    let names = children(*pattern).into_iter().map(|part| part.named_child(0).unwrap_or(part));
                    self.fields.extend(names.map(|name| syntax.text_of(name).into()));
                }
                _ => {}
            }
            true
        });
    }
}

/// With 1 for each parameter.
fn filled(path: &str) -> String {
    path.split('/').map(|part| if part.starts_with([':', '<', '{']) { "1" } else { part }).join("/")
}
