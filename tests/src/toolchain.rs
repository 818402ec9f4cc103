//! Finds the built binary and the runners that `make toolchain` installs.

use camino::{Utf8Path, Utf8PathBuf};

pub fn tests_folder() -> &'static Utf8Path {
    Utf8Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// `node_modules` or `.venv`. `TOOLCHAIN` names another folder than `toolchain` to take it from.
pub fn installed(name: &str) -> Utf8PathBuf {
    let path = tests_folder().join(std::env::var("TOOLCHAIN").as_deref().unwrap_or("toolchain")).join(name);
    assert!(path.join(".installed").exists(), "{path} is not installed; run `make toolchain`");
    path
}

/// The binary is in one of the folders above a test executable.
pub fn precedent() -> Utf8PathBuf {
    let test = Utf8PathBuf::try_from(std::env::current_exe().unwrap()).unwrap();
    let mut paths = test.ancestors().map(|folder| folder.join("precedent"));
    paths.find(|path| path.is_file()).expect("the binary is not built; run `make test`")
}
