//! The flags of the optional LLM.

use std::time::Duration;

use clap::Args;
use precedent_engine::{Error, LlmApi, LlmOptions, Result};

use super::flags::one_of;

#[derive(Args)]
#[command(next_help_heading = "LLM")]
pub struct LlmFlags {
    /// Send a language model the source of modules whose branches the search missed, and try the cases that it proposes
    #[arg(long)]
    llm: bool,
    /// The API's root, such as http://localhost:11434/v1 [default: $PRECEDENT_LLM_URL]
    #[arg(long, value_name = "URL", requires = "llm")]
    llm_url: Option<String>,
    /// [default: $PRECEDENT_LLM_MODEL]
    #[arg(long, value_name = "NAME", requires = "llm")]
    llm_model: Option<String>,
    /// [default: anthropic at its own host, and openai anywhere else]
    #[arg(long, requires = "llm", value_parser = one_of([("openai", LlmApi::OpenAi), ("anthropic", LlmApi::Anthropic)]))]
    llm_api: Option<LlmApi>,
    /// How long to wait for each module's answer
    #[arg(long, value_name = "SECONDS", default_value = "120", requires = "llm")]
    llm_timeout: u16,
}

impl LlmFlags {
    pub fn options(self) -> Result<Option<LlmOptions>> {
        let given = |value: Option<String>, name: &str| {
            let variable = format!("PRECEDENT_LLM_{}", name.to_uppercase());
            let missing = Error::Input(format!("--llm needs a {name}; give --llm-{name}, or set {variable}"));
            value.or_else(|| std::env::var(&variable).ok()).filter(|value| !value.is_empty()).ok_or(missing)
        };
        let options = || {
            let (url, model) = (given(self.llm_url, "url")?, given(self.llm_model, "model")?);
            Ok(LlmOptions { url, model, api: self.llm_api, timeout: Duration::from_secs(self.llm_timeout.into()) })
        };
        self.llm.then(options).transpose()
    }
}
