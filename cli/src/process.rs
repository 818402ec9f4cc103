//! Sets the process up for a job: its allocator, its stacks, signals and panics.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
use precedent_engine::{Error, Result};

use crate::exit::Exit;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Walks over syntax trees recurse. Only the pages that they touch take memory.
const STACK_BYTES: usize = 64 << 20;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Call it once, before any thread has started.
pub fn run(job: impl FnOnce() -> Result<Exit> + Send + 'static) -> Result<Exit> {
    let allocator = tree_sitter::Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: no other thread runs, and tree-sitter has allocated nothing yet.
    unsafe { tree_sitter::set_allocator(Some(allocator)) };
    precedent_engine::locate_model();

    // The hook only takes a note: some panics are caught and mended, such as sled's on a damaged store.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {}:{}", place.file(), place.line())).unwrap_or_default();
        let message = panic.payload_as_str().and_then(|message| message.lines().next()).unwrap_or("a panic");
        *LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner) = format!("{message}{place}");
    }));
    ctrlc::set_handler(on_signal).map_err(cannot_start)?;
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global().map_err(cannot_start)?;

    let outcome = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(job).map_err(cannot_start)?.join();
    match outcome {
        Ok(Ok(exit)) => Ok(exit),
        // An interrupt can surface as the failure of whatever it cut short.
        _ if INTERRUPTED.load(Ordering::SeqCst) => Err(Error::Interrupted),
        Ok(Err(error)) => Err(error),
        Err(_) => {
            let panic = LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner);
            Err(Error::Module(format!("internal error: {panic}; this is a bug in Precedent, please report it")))
        }
    }
}

/// The first signal lets the job unwind and tidy up; a second does not wait for that.
fn on_signal() {
    if INTERRUPTED.swap(true, Ordering::SeqCst) {
        std::process::exit(Exit::Interrupted as i32);
    }
    precedent_engine::interrupt();
}

fn cannot_start(error: impl std::fmt::Display) -> Error {
    Error::Environment(format!("cannot start a thread ({error}); raise the limits on memory and processes"))
}
