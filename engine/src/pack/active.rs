//! The packs that a workspace uses: those in its `precedent.toml`, and those that were added.

use precedent_corpus::workspace::Workspace;
use precedent_index::{EncodedSuite, ReadPack, Snapshot, Store, digest};
use rayon::prelude::*;

use super::convert::suite_of;
use super::format::Pack;
use super::source::Source;
use crate::progress::IndexMonitor;
use crate::settings::Settings;
use crate::{Error, Progress, Result};

pub struct Active {
    pub name: String,
    /// As `precedent.toml` has it. `None` for a pack that was added.
    pub configured: Option<String>,
}

impl Active {
    /// Names are unique: a later pack's gets a number.
    pub fn all(workspace: &Workspace) -> Result<Vec<Self>> {
        let added = Store::at(&workspace.root).added_packs();
        let mut packs: Vec<_> = added.into_iter().map(|name| Self { name, configured: None }).collect();
        for source in Settings::packs(workspace)? {
            let stem = Source(&source).name();
            let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
            let name = names.find(|name| packs.iter().all(|pack| pack.name != *name)).unwrap_or_default();
            packs.push(Self { name, configured: Some(source) });
        }
        Ok(packs)
    }

    pub fn load(&self, workspace: &Workspace, progress: &dyn Progress) -> Result<Pack> {
        self.parse(&self.bytes(workspace, progress)?)
    }

    /// A URL is fetched once.
    fn bytes(&self, workspace: &Workspace, progress: &dyn Progress) -> Result<Vec<u8>> {
        let (source, store) = (self.source(), Store::at(&workspace.root));
        let copy = store.downloaded_pack(source.0);
        let bytes = if self.configured.is_none() {
            source.read_file(&store.added_pack(&self.name))
        } else if !source.is_url() {
            source.read(Some(workspace), &workspace.root, progress)
        } else if copy.exists() {
            source.read_file(&copy)
        } else {
            let bytes = source.read(None, &workspace.root, progress).map_err(|error| self.explained(error))?;
            self.parse(&bytes)?;
            let monitor = IndexMonitor(progress);
            Store::open(&workspace.root, &monitor)?.keep_pack(&copy, &bytes, &monitor)?;
            Ok(bytes)
        };
        bytes.map_err(|error| self.explained(error))
    }

    fn parse(&self, bytes: &[u8]) -> Result<Pack> {
        self.source().parse(bytes).map_err(|error| self.explained(error))
    }

    fn source(&self) -> Source<'_> {
        Source(self.configured.as_ref().unwrap_or(&self.name))
    }

    fn explained(&self, error: Error) -> Error {
        let way_out = match self.configured {
            Some(_) => "take it out of `packs` in precedent.toml".into(),
            None => format!("run `precedent pack remove {}`", self.name),
        };
        match error {
            Error::Input(message) => Error::Input(format!("{message}. To do without it, {way_out}")),
            other => other,
        }
    }
}

/// It downloads nothing. A broken `precedent.toml` is its package's problem.
pub fn problems(workspace: &Workspace) -> Vec<String> {
    let local = Active::all(workspace).into_iter().flatten().filter(|pack| !pack.source().is_url());
    local.filter_map(|pack| pack.load(workspace, &crate::Silent).err()).map(|error| error.to_string()).collect()
}

/// Reads the packs that the snapshot lacks or holds an older content of, and forgets those that are gone.
pub fn update(snapshot: &mut Snapshot, workspace: &Workspace, progress: &dyn Progress) -> Result<()> {
    let mut known = std::mem::take(&mut snapshot.manifest.packs);
    for pack in Active::all(workspace)? {
        let bytes = pack.bytes(workspace, progress)?;
        let content = digest(&bytes);
        let read = match known.remove(&pack.name).filter(|known| known.content == content) {
            Some(known) => known,
            None => {
                progress.stage("Reading a pack", None);
                let suites = pack.parse(&bytes)?.parts().into_par_iter().map(|part| suite_of(part, &pack.name));
                let encoded = suites.map(|suite| Ok((suite.language, EncodedSuite::of(suite)?)));
                let encoded: Vec<_> = encoded.collect::<Result<_>>()?;
                let suites = encoded.into_iter().map(|(language, suite)| (language, snapshot.add_suite(suite)));
                ReadPack { content, suites: suites.collect() }
            }
        };
        snapshot.manifest.packs.insert(pack.name, read);
    }
    Ok(())
}
