//! The JavaScript and Python files that run inside the project's runner, embedded in the binary.

use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use precedent_corpus::Language;
use xxhash_rust::xxh3::xxh3_64;

macro_rules! embed {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../runtime/", $folder, "/", $name)))),*]
    };
}

const JAVASCRIPT: &[(&str, &str)] = embed!("javascript":
    "assertions.cjs", "channel.cjs", "counters.js", "encode.cjs", "evaluate.cjs", "jest.cjs", "mark.cjs", "mocha.cjs", "modules.cjs",
    "origin.cjs", "preload.cjs", "probe.cjs", "restore.cjs", "rounds.cjs", "rounds-jest.cjs",
    "rounds-mocha.cjs", "rounds-vitest.cjs", "timers.cjs", "tools.cjs", "tracer.cjs", "unchecked.cjs", "watch.cjs",
);
const PYTHON: &[(&str, &str)] = embed!("python":
    "precedent_assertions.py", "precedent_channel.py", "precedent_counters.py", "precedent_encode.py", "precedent_evaluate.py", "precedent_joint.py", "precedent_machine.py",
    "precedent_probe.py", "precedent_pytest.py", "precedent_rounds.py", "precedent_tracer.py", "precedent_watch.py",
);

const JAVASCRIPT_RECORDER: &[(&str, &str)] = embed!("javascript":
    "encode.cjs", "record/listener.cjs", "record/loader.cjs", "record/objects.cjs", "record/recorder.cjs", "record/send.cjs",
    "record/depth.cjs", "record/requests.cjs",
);
const PYTHON_RECORDER: &[(&str, &str)] = embed!("python":
    "precedent_encode.py", "record/precedent_frame.py", "record/precedent_loader.py", "record/precedent_objects.py",
    "record/precedent_recorder.py", "record/precedent_rewrite.py", "record/precedent_send.py",
    "record/precedent_depth.py", "record/precedent_requests.py", "record/sitecustomize.py",
);

pub(super) fn install(language: Language, folder: &Utf8Path, cache: &Utf8Path) -> io::Result<()> {
    fs_err::create_dir(folder)?;
    for (name, text) in if language == Language::Python { PYTHON } else { JAVASCRIPT } {
        write(&folder.join(name), text)?;
    }
    if language == Language::Python { keep_bytecode(folder, cache) } else { Ok(()) }
}

pub(crate) struct Recorder {
    /// The file that Node must preload.
    pub preload: Utf8PathBuf,
    /// The folder that belongs on Python's path.
    pub python: Utf8PathBuf,
    /// Where watched copies are kept, from run to run if the user's cache can be written.
    pub cache: Utf8PathBuf,
}

pub(crate) fn install_recorder(folder: &Utf8Path, workspace: &Utf8Path) -> io::Result<Recorder> {
    let python = folder.join("python");
    fs_err::create_dir(folder.join("record"))?;
    fs_err::create_dir(&python)?;
    for (name, text) in JAVASCRIPT_RECORDER {
        write(&folder.join(name), text)?;
    }
    for (name, text) in PYTHON_RECORDER {
        write(&python.join(name.trim_start_matches("record/")), text)?;
    }
    let lasting =
        super::shadow::scratch::lasting_cache(&format!("record-{:x}", xxh3_64(workspace.as_str().as_bytes())));
    let cache = lasting.unwrap_or_else(|| folder.into());
    keep_bytecode(&python, &cache)?;
    Ok(Recorder { preload: folder.join("record/loader.cjs"), python, cache })
}

fn write(path: &Utf8Path, text: &str) -> io::Result<()> {
    let mut file = fs_err::File::create(path)?;
    file.write_all(text.as_bytes())?;
    file.file().set_modified(time_of(text))
}

fn keep_bytecode(folder: &Utf8Path, cache: &Utf8Path) -> io::Result<()> {
    fs_err::create_dir_all(cache.join("runtime"))?;
    fs_err::os::unix::fs::symlink(cache.join("runtime"), folder.join("__pycache__"))
}

/// A time of change that follows from the text, so that bytecode is valid for as long as the text is the same.
pub(super) fn time_of(text: &str) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs((1 << 29) + (xxh3_64(text.as_bytes()) >> 34))
}
