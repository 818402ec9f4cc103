//! Runs one call's command, passes its events on as progress, and interrupts it if the client cancels.

use std::process::Stdio;

use camino::Utf8Path;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use rmcp::RoleServer;
use rmcp::model::{CallToolResult, ContentBlock, ProgressNotificationParam};
use rmcp::service::RequestContext;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, Command};

use super::tools::Tool;

const MAX_LISTED: usize = 20;

pub struct Ran {
    /// `Null` if it printed none, as when its arguments do not parse.
    document: Value,
    warnings: Vec<String>,
}

struct Job(Child);

impl Job {
    /// The command then tidies up, and writes no more.
    fn interrupt(&self) {
        if let Some(id) = self.0.id() {
            let _ = kill(Pid::from_raw(id.cast_signed()), Signal::SIGINT);
        }
    }
}

/// As when the server ends.
impl Drop for Job {
    fn drop(&mut self) {
        self.interrupt();
    }
}

pub async fn run(
    folder: &Utf8Path,
    arguments: &[String],
    context: &RequestContext<RoleServer>,
) -> std::io::Result<Ran> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["--json", "--events=/dev/stderr"]).args(arguments).current_dir(folder).env("NO_COLOR", "1");
    let mut job = Job(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?);
    let (mut stdout, stderr) = job.0.stdout.take().zip(job.0.stderr.take()).expect("both are pipes");
    let (mut printed, mut warnings) = (Vec::new(), Vec::new());
    let listen = async {
        let (mut lines, mut progress) = (BufReader::new(stderr).lines(), 0.0);
        while let Some(line) = lines.next_line().await? {
            let event = serde_json::from_str::<Value>(&line).ok().filter(|event| event["event"].is_string());
            match (event, context.meta.get_progress_token()) {
                (None, _) => warnings.push(line),
                (Some(event), Some(token)) => {
                    progress += 1.0;
                    let notice = ProgressNotificationParam::new(token, progress).with_message(describe(&event));
                    // A client that has gone ends the service, and this call with it.
                    let _ = context.peer.notify_progress(notice).await;
                }
                (Some(_), None) => {}
            }
        }
        Ok(())
    };
    let finish = async { tokio::try_join!(stdout.read_to_end(&mut printed), listen, job.0.wait()) };
    let Some(finished) = context.ct.run_until_cancelled(finish).await else {
        job.interrupt();
        return job.0.wait().await.and(Err(std::io::ErrorKind::Interrupted.into()));
    };
    finished?;
    Ok(Ran { document: serde_json::from_slice(&printed).unwrap_or_default(), warnings })
}

fn describe(event: &Value) -> String {
    let text = |key: &str| event[key].as_str().unwrap_or_default();
    match text("event") {
        "StageCompleted" => format!("{}: {} done", text("sourceFile"), text("stage")),
        "ModuleCompleted" => format!("{}: module {} of {} done", text("sourceFile"), event["done"], event["total"]),
        name => heck::AsTitleCase(name).to_string(),
    }
}

impl Ran {
    /// A report of refused tests or a missed target is a result like any other.
    pub fn result(mut self, tool: &Tool) -> CallToolResult {
        if self.document.is_null() || self.document["error"].is_object() {
            return CallToolResult::error(vec![ContentBlock::text(self.warnings.join("\n"))]);
        }
        for key in tool.long_lists {
            if let Some(list) = self.document[key].as_array_mut() {
                let count = list.len();
                list.truncate(MAX_LISTED);
                self.document[format!("{key}Count")] = count.into();
            }
        }
        let mut result = CallToolResult::structured(self.document);
        result.content.extend((!self.warnings.is_empty()).then(|| ContentBlock::text(self.warnings.join("\n"))));
        result
    }
}
