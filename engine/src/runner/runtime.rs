//! The JavaScript and Python files that run inside the project's runner, embedded in the binary.

use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use camino::Utf8Path;
use precedent_corpus::Language;
use xxhash_rust::xxh3::xxh3_64;

macro_rules! embed {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../runtime/", $folder, "/", $name)))),*]
    };
}

const JAVASCRIPT: &[(&str, &str)] = embed!("javascript":
    "assertions.cjs", "channel.cjs", "counters.js", "encode.cjs", "evaluate.cjs", "jest.cjs", "mark.cjs", "mocha.cjs", "modules.cjs",
    "origin.cjs", "preload.cjs", "probe.cjs", "reimport.mjs", "restore.cjs", "rounds.cjs", "rounds-jest.cjs",
    "rounds-mocha.cjs", "rounds-vitest.cjs", "timers.cjs", "tools.cjs", "tracer.cjs", "unchecked.cjs", "watch.cjs",
);
const PYTHON: &[(&str, &str)] = embed!("python":
    "precedent_assertions.py", "precedent_channel.py", "precedent_counters.py", "precedent_encode.py", "precedent_evaluate.py", "precedent_machine.py",
    "precedent_probe.py", "precedent_pytest.py", "precedent_rounds.py", "precedent_tracer.py", "precedent_watch.py",
);

pub(super) fn install(language: Language, folder: &Utf8Path, cache: &Utf8Path) -> io::Result<()> {
    fs_err::create_dir(folder)?;
    for (name, text) in if language == Language::Python { PYTHON } else { JAVASCRIPT } {
        let mut file = fs_err::File::create(folder.join(name))?;
        file.write_all(text.as_bytes())?;
        file.file().set_modified(time_of(text))?;
    }
    if language == Language::Python {
        fs_err::create_dir_all(cache.join("runtime"))?;
        fs_err::os::unix::fs::symlink(cache.join("runtime"), folder.join("__pycache__"))?;
    }
    Ok(())
}

/// A time of change that follows from the text, so that bytecode is valid for as long as the text is the same.
pub(super) fn time_of(text: &str) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs((1 << 29) + (xxh3_64(text.as_bytes()) >> 34))
}
