//! Asks a language model one question, over OpenAI's chat API or Anthropic's. Nothing calls it without `--llm`.

mod request;

use std::time::Duration;

pub(crate) use request::Client;

/// The protocol that an endpoint speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LlmApi {
    /// Also llama.cpp's, Ollama's and most hosts'.
    OpenAi,
    Anthropic,
}

/// Where to ask. The key is never among them: it comes from the environment.
#[derive(Debug, Clone)]
pub struct LlmOptions {
    /// The API's root, such as `http://localhost:11434/v1`.
    pub url: String,
    pub model: String,
    /// `None` takes Anthropic's at its own host, and OpenAI's anywhere else.
    pub api: Option<LlmApi>,
    /// For each module, retries included.
    pub timeout: Duration,
}
