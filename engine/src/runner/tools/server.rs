//! Keeps Prettier, ESLint or TypeScript loaded in a Node process, since each takes seconds to start.

use std::sync::Arc;
use std::time::{Duration, Instant};

use camino::Utf8Path;
use serde::Deserialize;

use super::find::Setup;
use super::{TextFile, Verdict, broken, too_slow};
use crate::Result;
use crate::runner::launch::Launch;
use crate::runner::probe::channel::Channel;
use crate::runner::shadow::Replica;
use crate::sandbox::Confined;

pub struct Server {
    process: Confined,
    channel: Channel,
    launch: Launch,
    asked: usize,
}

#[derive(Deserialize)]
struct Reply {
    verdicts: Vec<Verdict>,
}

impl Server {
    pub fn start(replica: &Arc<Replica>, setup: &Setup, test_file: &Utf8Path) -> Result<Self> {
        let launch = Launch::new(replica)?;
        let channel = Channel::create(&launch.channel)?;
        let paths = std::iter::once(test_file).chain(setup.configs.iter().map(AsRef::as_ref));
        let mut args =
            vec![replica.runtime.join("tools.cjs").into(), setup.kind.name().into(), setup.entry.to_string()];
        args.extend(paths.map(|path| replica.root.join(path).into_string()));
        let process = launch.spawn_tool(&replica.project.toolchain.interpreter, args, &setup.folder)?;
        Ok(Self { process, channel, launch, asked: 0 })
    }

    /// The texts go by a file: the pipe would hold back the end of a long request until `receive`.
    pub fn send(&mut self, mut files: Vec<TextFile>) -> Result<()> {
        files.iter_mut().for_each(|file| file.path = self.launch.replica.root.join(&file.path));
        let request = self.launch.folder.join("request.json");
        fs_err::write(&request, serde_json::json!(files).to_string())?;
        self.asked = files.len();
        Ok(self.channel.send(format!("{}\n", serde_json::json!({ "file": request })).as_bytes())?)
    }

    pub fn receive(&mut self, deadline: Instant) -> Result<Vec<Verdict>> {
        loop {
            if let Some(line) = self.channel.receive()? {
                let verdicts = serde_json::from_slice(&line).ok().map(|reply: Reply| reply.verdicts);
                let verdicts = verdicts.filter(|verdicts| verdicts.len() == self.asked);
                return verdicts.ok_or_else(|| broken(&self.launch, "its answer cannot be read"));
            }
            if self.process.wait(Duration::ZERO)?.is_some() {
                return Err(broken(&self.launch, &self.process.output()));
            }
            if Instant::now() > deadline {
                return Err(too_slow());
            }
        }
    }
}
