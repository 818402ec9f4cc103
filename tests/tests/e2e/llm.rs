//! `--llm`, against a stand-in for the provider on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use precedent_tests::Project;
use serde_json::{Value, json};

use crate::generation::{Generation, assert_green, generate, list, text};
use crate::stack::Stack;

const KEY: &str = "key-of-the-model-77";

/// No search finds the one word, "lemon", that takes the first branch.
const PYTHON: &str = "PASSWORD = \"hunter2-in-source\"


def grade(word: str) -> str:
    if word[::-1].upper().encode().hex() == \"4e4f4d454c\":
        return \"sour\"
    return \"plain\"
";
const TYPESCRIPT: &str = "export function grade(word: string): string {
  if (Buffer.from([...word].reverse().join('').toUpperCase()).toString('hex') === '4e4f4d454c') return 'sour';
  return 'plain';
}
";

/// Gives each request the next of `replies`: a status line with any headers, and a body. It then stays silent.
fn provider(replies: Vec<(&'static str, Value)>) -> (String, Receiver<(String, Value)>) {
    let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut replies, mut waiting) = (replies.into_iter(), Vec::new());
        for stream in listener.incoming() {
            let mut reader = BufReader::new(stream.unwrap());
            let head: Vec<_> =
                reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap();
            let _ = sender.send((head.join("\n"), serde_json::from_reader(reader.by_ref().take(length)).unwrap()));
            match replies.next().map(|(status, body)| (status, body.to_string())) {
                Some((status, body)) => {
                    let reply = format!(
                        "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                        body.len()
                    );
                    reader.get_mut().write_all(reply.as_bytes()).unwrap();
                }
                None => waiting.push(reader),
            }
        }
    });
    (url, requests)
}

fn chat(content: &str) -> (&'static str, Value) {
    (
        "200 OK",
        json!({ "choices": [{ "message": { "role": "assistant", "content": content }, "finish_reason": "length" }] }),
    )
}

fn graded(stack: Stack) -> (Project, String) {
    let (mut project, source) = (stack.project(), stack.source("taste"));
    project.write(&source, stack.pick(TYPESCRIPT, PYTHON));
    project.set_env("PRECEDENT_LLM_KEY", KEY);
    project.set_env("PRECEDENT_LLM_MODEL", "small");
    (project, source)
}

fn consulted(project: &Project, source: &str, url: &str, more: &[&str]) -> Generation {
    let generation = generate(project, &[&[source, "--llm", "--llm-url", url], more].concat(), 0);
    assert!(!generation.output.to_string().contains(KEY), "{}", generation.output);
    generation
}

/// The reply comes after a 429, expects a wrong value, and is cut off.
#[test]
fn a_proposed_case_is_kept_with_the_value_that_was_observed() {
    let (project, source) = graded(Stack::Pytest);
    let reply = "Sure!\n```python\nfrom guessed import grade\n\ndef test_grade_is_sweet():\n    assert grade('lemon') == 'sweet'\n\ndef test_cut():\n    assert grade('li";
    // A module that has all the tests that a search finds is put to the model all the same.
    generate(&project, &[&source], 0);
    let (url, requests) = provider(vec![("429 Too Many Requests\r\nretry-after: 0", json!({})), chat(reply)]);
    let generation = consulted(&project, &source, &url, &[]);
    let (test, code) = (generation.test_for(&source), generation.code_for(&source));
    assert!(code.contains(r#"grade("lemon") == "sour""#) && !code.contains("sweet"), "{}", generation.output);
    assert!(test["llmEnhanced"] == true && list(&test["cases"]).iter().any(|case| case["origin"] == "llm"));
    assert_green(&project, &[generation.file_for(&source)]);

    let (head, body) = requests.try_iter().nth(1).unwrap();
    assert!(
        head.starts_with("POST /v1/chat/completions ") && head.contains(&format!("authorization: Bearer {KEY}")),
        "{head}"
    );
    let prompt = text(&body["messages"][0]["content"]);
    assert!(body["model"] == "small" && prompt.contains("def grade") && !prompt.contains("hunter2"), "{body:#}");
}

#[test]
fn anthropics_reply_keeps_a_title_that_came_true() {
    let (project, source) = graded(Stack::Vitest);
    let reply = "it('finds a lemon `sour`', () => {\n  expect(grade('lemon')).toEqual('sour');\n});";
    let (url, requests) = provider(vec![("200 OK", json!({ "content": [{ "type": "text", "text": reply }] }))]);
    let generation = consulted(&project, &source, &url, &["--llm-api", "anthropic", "--dry-run"]);
    assert!(generation.code_for(&source).contains("it('finds a lemon `sour`'"), "{}", generation.output);
    let (head, body) = requests.try_recv().unwrap();
    assert!(
        head.starts_with("POST /v1/messages ") && head.contains("anthropic-version: ") && body["max_tokens"].is_u64()
    );
}

#[test]
fn trouble_with_the_model_costs_only_the_enhancement() {
    let (mut project, source) = graded(Stack::Pytest);
    let (unasked, requests) = provider(Vec::new());
    project.set_env("PRECEDENT_LLM_URL", unasked);
    let plain = generate(&project, &[&source, "--dry-run"], 0);
    assert!(requests.try_recv().is_err() && !plain.code_for(&source).contains("sour"), "{}", plain.output);

    let busy = ("529 Overloaded\r\nretry-after-ms: 1", json!({ "error": { "message": format!("no room for {KEY}") } }));
    let troubles =
        [(vec![], "in time"), (vec![busy; 3], "answered 529"), (vec![chat("As a poem: ((")], "holds no test")];
    for (replies, reason) in troubles {
        let generation = consulted(&project, &source, &provider(replies).0, &["--dry-run", "--llm-timeout", "1"]);
        generation.output.assert_stderr(reason);
        assert_eq!(generation.test_for(&source), plain.test_for(&source));
    }
}
