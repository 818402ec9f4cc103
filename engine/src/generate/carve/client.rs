//! Spells requests for supertest, and for the test clients of Flask, Django and Starlette.

use heck::ToTrainCase;
use itertools::Itertools;
use precedent_corpus::case::{Arg, Expr, Item};
use precedent_corpus::text::is_among;

use crate::generate::draft::Builder;
use crate::generate::names::{external, named};
use crate::generate::observe::Writer;
use crate::record::{Request, Served, WebFramework};
use crate::runner::Value;

/// What a client sends of its own accord.
const ROUTINE: &str = "host connection content-length content-type transfer-encoding accept accept-encoding \
    accept-language user-agent cookie origin referer cache-control pragma priority dnt upgrade-insecure-requests";

pub fn open(served: &Served, app: Expr, builder: &mut Builder) -> Expr {
    let client = match served.framework {
        WebFramework::Express => {
            let supertest = external("supertest", "request", Item::Default);
            let has_cookie = |request: &Request| matches!(&request.headers, Value::Map { entries, .. } if entries.iter().any(|(name, _)| *name == Value::Text("cookie".into())));
            if !served.requests.iter().any(has_cookie) {
                return supertest.call([app]);
            }
            supertest.member("agent").call([app])
        }
        WebFramework::Flask => app.member("test_client").call([]),
        WebFramework::Django => named("django.test", "Client").call([]),
        WebFramework::Starlette => named("starlette.testclient", "TestClient").call([app]),
    };
    builder.bind("client", client)
}

/// `None` for a request that has no short spelling.
pub fn send(writer: &Writer, served: &Served, client: &Expr, request: &Request) -> Option<Expr> {
    let Expr::Map(all) = writer.literal(&request.headers)? else { return None };
    let body = request.body.as_ref().map_or(Some(None), |body| writer.literal(body).map(Some))?;
    let is_text = matches!(body, Some(Expr::Text(_)));
    let is_told =
        |name: &&str| (!is_among(ROUTINE, name) && !name.starts_with("sec-")) || (is_text && *name == "content-type");
    let headers = all.iter().filter_map(|(name, value)| Some((name.as_text().filter(is_told)?, value.clone())));
    let headers = headers.map(|(name, value)| (Expr::Text(name.to_train_case()), value)).collect_vec();
    let (callee, path) = (client.clone().member(request.method.to_lowercase()), Expr::text(&request.path));
    if served.framework == WebFramework::Express {
        let call =
            headers.into_iter().fold(callee.call([path]), |call, (name, value)| call.member("set").call([name, value]));
        return Some(body.into_iter().fold(call, |call, body| call.member("send").call([body])).awaited());
    }
    let keyword = |name: &str, value| Arg { keyword: Some(name.into()), value };
    let mut args = vec![Arg::from(path)];
    match (served.framework, body) {
        (_, None) => {}
        (WebFramework::Django, Some(body)) => {
            let given = all.iter().find(|(name, _)| name.as_text() == Some("content-type"));
            args.extend([body.into(), keyword("content_type", given?.1.clone())]);
        }
        (_, Some(body)) if !is_text => args.push(keyword("json", body)),
        (WebFramework::Flask, Some(body)) => args.push(keyword("data", body)),
        (_, Some(body)) => args.push(keyword("content", body)),
    }
    args.extend((!headers.is_empty()).then(|| keyword("headers", Expr::Map(headers))));
    Some(Expr::Call(Box::new(callee), args))
}
