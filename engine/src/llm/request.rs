//! The two protocols, and when to try again.

use std::net::IpAddr;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use ureq::http::{HeaderValue, Uri};
use ureq::tls::{RootCerts, TlsConfig};

use super::{LlmApi, LlmOptions};
use crate::sandbox::check_interrupt;
use crate::{Error, Result, secret};

const ANTHROPIC_HOST: &str = "api.anthropic.com";
const ANTHROPIC_VERSION: &str = "2026-10-21";
const OPENAI_HOST: &str = "api.openai.com";
/// A reasoning model spends some of them before it answers.
const MAX_TOKENS: u32 = 4096;
const MAX_REPLY_BYTES: u64 = 1 << 20;
/// As both providers' own clients wait, where the server names no time.
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(1)];
const POLL: Duration = Duration::from_millis(50);
const MAX_COMPLAINT: usize = 200;

#[derive(Clone)]
pub struct Client {
    options: LlmOptions,
    api: LlmApi,
    address: String,
    is_local: bool,
    key: Option<String>,
}

/// Why an attempt gave no reply, and how long the server asks us to wait if another may.
enum Failure {
    Passing(String, Option<Duration>),
    Final(String),
}

impl Client {
    /// Sends nothing yet.
    pub fn new(options: &LlmOptions) -> Result<Self> {
        let refused = |flaw: &str| Error::Input(format!("--llm-url {flaw}"));
        let uri = options.url.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri = uri.ok_or_else(|| refused("is no http or https URL; give one such as http://localhost:11434/v1"))?;
        let host = uri.host().unwrap_or_default();
        let is_local =
            host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        // A provider's key goes to that provider alone.
        let providers = [(ANTHROPIC_HOST, "ANTHROPIC_API_KEY"), (OPENAI_HOST, "OPENAI_API_KEY")];
        let usual = providers.into_iter().filter(|(own, _)| *own == host).map(|(_, name)| name);
        let keys = std::iter::once("PRECEDENT_LLM_KEY").chain(usual).filter_map(|name| std::env::var(name).ok());
        let key = keys.map(|key| key.trim().to_owned()).find(|key| !key.is_empty());
        if key.as_deref().is_some_and(|key| HeaderValue::from_str(key).is_err()) {
            return Err(Error::Input("the LLM's key holds a control character; set its variable again".into()));
        }
        if key.is_some() && !is_local && uri.scheme_str() == Some("http") {
            return Err(refused("would carry the key in the clear; use https, or unset PRECEDENT_LLM_KEY"));
        }
        let api = options.api.unwrap_or(if host == ANTHROPIC_HOST { LlmApi::Anthropic } else { LlmApi::OpenAi });
        let version = if uri.path() == "/" { "/v1" } else { "" };
        let path = if api == LlmApi::Anthropic { "messages" } else { "chat/completions" };
        let address = format!("{}{version}/{path}", options.url.trim_end_matches('/'));
        Ok(Self { options: options.clone(), api, address, is_local, key })
    }

    /// The reply's text, which may have been cut off. Fails with `Error::Module`, saying why.
    pub fn ask(&self, prompt: &str) -> Result<String> {
        let (client, prompt, (sender, reply)) = (self.clone(), self.stripped(prompt), channel());
        // On a thread of its own, so that an interrupt need not wait for it.
        std::thread::Builder::new().spawn(move || sender.send(client.persist(&prompt)))?;
        loop {
            check_interrupt()?;
            match reply.recv_timeout(POLL) {
                Ok(reply) => return reply.map_err(Error::Module),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Module("the request failed".into())),
            }
        }
    }

    fn persist(&self, prompt: &str) -> Result<String, String> {
        let (start, mut delays) = (Instant::now(), RETRY_DELAYS.into_iter());
        let left = || self.options.timeout.saturating_sub(start.elapsed());
        loop {
            match self.attempt(prompt, left()) {
                Ok(text) => return Ok(text),
                Err(Failure::Final(reason)) => return Err(reason),
                Err(Failure::Passing(reason, asked)) => {
                    let delay = delays.next().map(|usual| asked.unwrap_or(usual)).filter(|delay| *delay < left());
                    std::thread::sleep(delay.ok_or(reason)?);
                }
            }
        }
    }

    fn attempt(&self, prompt: &str, timeout: Duration) -> Result<String, Failure> {
        let config = ureq::Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .proxy(ureq::Proxy::try_from_env().filter(|_| !self.is_local))
            .timeout_global(Some(timeout))
            .http_status_as_error(false)
            // A redirect would take the source to a host that nobody named.
            .max_redirects(0);
        let mut request = config.build().new_agent().post(&self.address).content_type("application/json");
        let mut body = json!({ "model": self.options.model, "messages": [{ "role": "user", "content": prompt }] });
        // OpenAI's reasoning models refuse the older name, and other servers may not know the newer.
        body[if self.address.contains(OPENAI_HOST) { "max_completion_tokens" } else { "max_tokens" }] =
            MAX_TOKENS.into();
        if self.api == LlmApi::Anthropic {
            request = request.header("anthropic-version", ANTHROPIC_VERSION);
        }
        if let Some(key) = &self.key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let unheard = |error| match error {
            ureq::Error::Timeout(_) => Failure::Final("it did not answer in time; raise --llm-timeout".into()),
            error => Failure::Passing(format!("it could not be heard ({})", self.stripped(&error.to_string())), None),
        };
        let mut response = request.send(body.to_string()).map_err(unheard)?;
        let bytes = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec().map_err(unheard)?;
        let (status, reply) = (response.status().as_u16(), serde_json::from_slice(&bytes).unwrap_or(Value::Null));
        if status == 200 {
            return self
                .text_of(&reply)
                .ok_or_else(|| Failure::Final("its answer holds no text; check --llm-url and --llm-api".into()));
        }
        // A server may quote the key back.
        let complaint = self.stripped(reply["error"]["message"].as_str().unwrap_or("no reason given"));
        let reason = format!("it answered {status} ({})", complaint.chars().take(MAX_COMPLAINT).collect::<String>());
        let seconds = |name: &str, unit: f64| {
            let number: f64 = response.headers().get(name)?.to_str().ok()?.parse().ok()?;
            Duration::try_from_secs_f64(number * unit).ok()
        };
        Err(match status {
            408 | 409 | 429 | 500.. => {
                Failure::Passing(reason, seconds("retry-after-ms", 0.001).or(seconds("retry-after", 1.0)))
            }
            _ => Failure::Final(reason),
        })
    }

    fn text_of(&self, reply: &Value) -> Option<String> {
        match self.api {
            LlmApi::OpenAi => reply["choices"][0]["message"]["content"].as_str().map(String::from),
            LlmApi::Anthropic => {
                Some(reply["content"].as_array()?.iter().filter_map(|block| block["text"].as_str()).collect())
            }
        }
    }

    fn stripped(&self, text: &str) -> String {
        secret::stripped(text, self.key.as_deref())
    }
}
