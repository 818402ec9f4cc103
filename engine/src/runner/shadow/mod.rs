//! The copy in which code runs: making it, writing to it, and mending what the code did to it.

pub mod dotenv;
pub mod layout;
mod mirror;
pub mod scratch;

use std::collections::BTreeMap;
use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use xxhash_rust::xxh3::xxh3_64;

use self::mirror::{Found, Mirror};
use self::scratch::{Scratch, lasting_cache, remove};
use super::toolchain::below;
use super::{Project, runtime};
use crate::sandbox::lock;
use crate::{Error, Result};

pub(super) struct Replica {
    pub project: Arc<Project>,
    /// Stands for the workspace's root, and has its name.
    pub root: Utf8PathBuf,
    pub runtime: Utf8PathBuf,
    /// For the runner's caches.
    pub cache: Utf8PathBuf,
    pub scratch: Scratch,
    state: Mutex<State>,
    launches: AtomicU32,
}

#[derive(Default)]
struct State {
    found: Found,
    /// The files that differ from the original.
    written: BTreeMap<Utf8PathBuf, String>,
}

impl Replica {
    pub fn new(project: &Arc<Project>, replaced: &[(&Utf8Path, &str)]) -> Result<Self> {
        let original = &project.layout.root;
        let identity = format!("{original}\0{}\0{}", project.package.dir, project.framework.name());
        let key = format!("{:08x}", xxh3_64(identity.as_bytes()) >> 32);
        // The two kinds differ in length, so that a value which depends on the path's length shows as unsteady.
        let scratch = Scratch::claim(&format!("{key}{}", if replaced.is_empty() { "-untouched" } else { "" }))?;
        let above = scratch.path.join("copy");
        let replica = Self {
            project: Arc::clone(project),
            root: above.join(original.file_name().unwrap_or("root")),
            runtime: scratch.path.join("runtime"),
            cache: lasting_cache(&key).unwrap_or_else(|| scratch.path.join("cache")),
            scratch,
            state: Mutex::default(),
            launches: AtomicU32::new(0),
        };
        fs_err::create_dir_all(&above)?;
        fs_err::create_dir_all(&replica.cache)?;
        runtime::install(project.framework.language(), &replica.runtime, &replica.cache)?;
        {
            let mut state = lock(&replica.state);
            let mut mirror = replica.mirror(&mut state.found);
            mirror.fill(Utf8Path::new(""))?;
            for outer in project.toolchain.module_folders.iter().filter(|folder| !folder.starts_with(original)) {
                mirror.link_packages(outer, &above.join("node_modules"))?;
            }
        }
        for (path, text) in replaced {
            replica.write(path, text)?;
        }
        Ok(replica)
    }

    fn mirror<'s>(&'s self, found: &'s mut Found) -> Mirror<'s> {
        Mirror { layout: &self.project.layout, root: &self.root, found, pending: Vec::new() }
    }

    /// A new folder for one process.
    pub fn new_folder(&self) -> Utf8PathBuf {
        self.scratch.path.join(format!("run{}", self.launches.fetch_add(1, Ordering::Relaxed)))
    }

    pub fn readable(&self) -> Vec<Utf8PathBuf> {
        let mut readable = self.project.layout.readable(Utf8Path::new(""));
        readable.extend(lock(&self.state).found.stores.iter().chain(&self.project.toolchain.readable).cloned());
        readable.push(self.scratch.path.clone());
        readable
    }

    /// The workspace's name for an absolute path, if that is one of its own files or the copy of one.
    pub fn own_path<'p>(&self, path: &'p Utf8Path) -> Option<&'p Utf8Path> {
        let relative = path.strip_prefix(&self.root).or_else(|_| path.strip_prefix(&self.project.layout.root)).ok()?;
        relative.iter().all(|part| !matches!(part, "node_modules" | "site-packages")).then_some(relative)
    }

    /// Names the original wherever a runner's message names the copy.
    pub fn unshadow(&self, text: &str) -> String {
        text.replace(&format!("{}/", self.root), "").replace(self.root.as_str(), self.project.layout.root.as_str())
    }

    pub fn write(&self, path: &Utf8Path, text: &str) -> Result<()> {
        if path.file_name().is_none() || !path.components().all(|part| matches!(part, Utf8Component::Normal(_))) {
            return Err(Error::Input(format!(
                "{path} is not a file in the workspace. Name it from the workspace's root"
            )));
        }
        let mut state = lock(&self.state);
        self.put(&mut state.found, path, text)?;
        state.written.insert(path.into(), text.into());
        Ok(())
    }

    /// Gives each `.env` file the stand-in values of a variant.
    pub fn mask_secrets(&self, variant: u32) -> Result<()> {
        let secrets = lock(&self.state).found.secrets.clone();
        secrets.iter().try_for_each(|path| {
            let bytes = std::fs::read(self.project.layout.root.join(path)).unwrap_or_default();
            self.write(path, &dotenv::mask(&precedent_corpus::text::decode(&bytes), variant, &self.project.sandbox.env))
        })
    }

    /// Writes atomically, and never through a link, which could lead to the user's own files.
    fn put(&self, found: &mut Found, path: &Utf8Path, text: &str) -> io::Result<()> {
        let mut folder = Utf8PathBuf::new();
        for name in path.parent().into_iter().flatten() {
            folder.push(name);
            if !is_real_folder(&self.root.join(&folder)) {
                remove(self.root.join(&folder).as_std_path());
                self.mirror(found).fill(&folder)?;
            }
        }
        let (folder, file) = (self.root.join(folder), self.root.join(path));
        let mut draft = tempfile::NamedTempFile::new_in(&self.scratch.path)?;
        draft.write_all(text.as_bytes())?;
        if is_real_folder(&file) {
            remove(file.as_std_path());
        }
        draft.persist(&file)?;
        if path.extension() == Some("py") {
            // Python trusts bytecode whose source has the same size and second, so the text picks the second.
            std::fs::File::open(&file)?.set_modified(runtime::time_of(text))?;
            if folder.join("__pycache__").is_symlink() {
                fs_err::remove_file(folder.join("__pycache__"))?;
            }
        }
        Ok(())
    }

    /// Puts an absolute path back as it was, if it lies in the copy, so that one program cannot mislead the next.
    pub fn mend(&self, changed: &Utf8Path) -> Result<()> {
        let Ok(changed) = changed.strip_prefix(&self.root) else { return Ok(()) };
        let State { found, written } = &mut *lock(&self.state);
        let mut path = Utf8PathBuf::new();
        for part in changed.components().take_while(|part| matches!(part, Utf8Component::Normal(_))) {
            path.push(part);
            if !is_real_folder(&self.root.join(&path)) {
                break;
            }
        }
        let copy = below(&self.root, &path);
        let is_wanted = self.project.layout.root.join(&path).is_dir() || written.keys().any(|it| it.starts_with(&path));
        if is_real_folder(&copy) && is_wanted {
            fs_err::set_permissions(&copy, Permissions::from_mode(0o755))?;
            self.mirror(found).fill(&path)?;
        } else {
            remove(copy.as_std_path());
            self.mirror(found).place(&path)?;
        }
        let mut lost = written.iter().filter(|(file, _)| file.starts_with(&path));
        Ok(lost.try_for_each(|(file, text)| self.put(found, file, text))?)
    }
}

fn is_real_folder(path: &Utf8Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}
