//! Fetches a file, and gives up soon on a network that is down.

use std::io::Read;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use ureq::tls::{RootCerts, TlsConfig};

use crate::files::POLL;
use crate::{Error, Monitor};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(30);
const BODY_TIMEOUT: Duration = Duration::from_secs(900);

/// Why a file did not arrive.
#[derive(Debug)]
pub enum Failure {
    Interrupted,
    Other(String),
}

impl<E: std::error::Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        match (&error as &dyn std::error::Error).downcast_ref() {
            Some(Error::Interrupted) => Self::Interrupted,
            _ => Self::Other(error.to_string()),
        }
    }
}

/// At most `size` bytes. It reads on another thread, so that a stalled connection holds up no interrupt.
pub fn fetch(url: String, size: u64, monitor: &dyn Monitor) -> Result<Vec<u8>, Failure> {
    let (sender, chunks) = std::sync::mpsc::channel();
    let reader = std::thread::spawn(move || -> Result<(), Failure> {
        let mut body = agent(url.starts_with("https:")).get(&url).call()?.into_body().into_reader().take(size);
        loop {
            let mut chunk = Vec::new();
            if body.by_ref().take(1 << 16).read_to_end(&mut chunk)? == 0 || sender.send(chunk).is_err() {
                return Ok(());
            }
        }
    });
    let mut bytes = Vec::new();
    let mut last_heard = Instant::now();
    while last_heard.elapsed() < RESPONSE_TIMEOUT {
        monitor.check_interrupt()?;
        match chunks.recv_timeout(POLL) {
            Ok(chunk) => {
                monitor.advance(chunk.len() as u64);
                bytes.extend_from_slice(&chunk);
                last_heard = Instant::now();
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(|()| bytes);
            }
        }
    }
    Err(Failure::Other("the server stopped answering".into()))
}

fn agent(https_only: bool) -> ureq::Agent {
    ureq::Agent::config_builder()
        .https_only(https_only)
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_resolve(Some(CONNECT_TIMEOUT))
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_global(Some(BODY_TIMEOUT))
        .build()
        .into()
}
