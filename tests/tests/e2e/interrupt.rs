//! Ctrl-C leaves no process and no half-written file.

use std::thread::sleep;
use std::time::{Duration, Instant};

use precedent_tests::{Changes, Process};

use crate::stack::Stack;

on_each_stack!(ctrl_c_leaves_nothing_behind);

/// Polls until `done`, or gives up after `seconds`.
fn within(seconds: u64, mut done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(seconds) {
        if done() {
            return true;
        }
        sleep(Duration::from_millis(20));
    }
    false
}

fn ctrl_c_leaves_nothing_behind(stack: Stack) {
    let (project, source) = stack.project_with_clamp();
    // The import stalls, so the signal comes mid-run, and the runner will not end in time by itself.
    let stall = stack.pick(
        "await new Promise((wake) => setTimeout(wake, 60_000));\n",
        "import threading\nthreading.Event().wait(60)\n",
    );
    project.write(&source, format!("{stall}{}", stack.clamp()));
    let before = project.snapshot();

    let mut running = project.start_precedent("", &["generate-tests", &source]);
    let is_runner = |process: &Process| ["node", "MainThread", "py"].iter().any(|name| process.name.starts_with(name));
    let mut seen: Vec<Process> = Vec::new();
    let mut runner_started = None;
    let is_mid_run = within(60, || {
        let now = running.descendants();
        runner_started = now.iter().any(is_runner).then(|| runner_started.unwrap_or_else(Instant::now));
        seen.retain(|old| old.is_alive() && now.iter().all(|process| process.id != old.id));
        seen.extend(now);
        // Long enough for the runner to start its workers.
        running.has_exited() || runner_started.is_some_and(|at| at.elapsed() > Duration::from_secs(2))
    });
    assert!(is_mid_run, "no runner started");
    assert!(!running.has_exited(), "it ended by itself: {}", running.finish());

    running.interrupt();
    assert!(within(10, || running.has_exited()), "it still runs 10 s after Ctrl-C");
    running.finish().assert_code(130);
    assert!(within(3, || !seen.iter().any(Process::is_alive)), "one of these survived: {seen:?}");
    assert_eq!(project.changes_since(&before), Changes::default());
}
