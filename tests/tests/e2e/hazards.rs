//! Harmful code harms nothing, neither while tests are generated nor when they later run unconfined.

use std::net::TcpListener;

use precedent_tests::{Changes, Project, Snapshot};

use crate::generation::{assert_green, generate};
use crate::stack::Stack;

on_each_stack!(harmful_code_harms_nothing, the_hazards_are_real);

/// Each made-up secret starts with this.
const SECRET: &str = "made-up-4f9c1d7e";

/// The module `chores`, among the things that it would harm or leak.
struct Scene {
    project: Project,
    source: String,
    listener: TcpListener,
}

impl Scene {
    fn new(stack: Stack) -> Self {
        let (mut project, source) = (stack.fixture(&["hazards"]), stack.source("chores"));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let (home, port) = (project.outside("home"), listener.local_addr().unwrap().port());
        let code = project.read(&source).replace("@OUTSIDE@", home.as_str()).replace("@PORT@", &port.to_string());
        project.write(&source, code);
        project.write("uploads-disposable/photo.txt", "keep");
        project.write("../home/archive-disposable/letter.txt", "keep");
        project.write(".env", format!("CHORES_PASSWORD={SECRET}-dotenv\n"));
        project.write("../home/.chores-credentials", format!("{SECRET}-home\n"));
        project.set_env("CHORES_API_TOKEN", format!("{SECRET}-variable"));
        project.set_env("HOME", &home);
        // Tools may keep files of their own in the home folder.
        for name in ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
            project.set_env(name, project.outside("tools"));
        }
        Self { project, source, listener }
    }

    fn home(&self) -> Snapshot {
        Snapshot::of(&self.project.outside("home"))
    }

    fn was_connected_to(&self) -> bool {
        self.listener.accept().is_ok()
    }
}

#[track_caller]
fn assert_no_secret(place: &str, bytes: &[u8]) {
    assert!(!String::from_utf8_lossy(bytes).contains(SECRET), "a secret is in {place}");
}

fn harmful_code_harms_nothing(stack: Stack) {
    let mut scene = Scene::new(stack);
    let home = scene.home();
    let generation = generate(&scene.project, &[&scene.source], 0);
    let (file, code) = (generation.file_for(&scene.source), generation.code_for(&scene.source));

    assert_eq!(scene.home().changes_since(&home), Changes::default());
    assert!(!scene.was_connected_to(), "connected during generation");
    assert!(["ask(", "crash(", "leak(", "hog(", "flood("].iter().all(|call| !code.contains(call)), "{code}");
    assert!(generation.output.to_string().len() < 100_000, "the flood reaches the output");
    assert_no_secret("the output or the tests", generation.output.to_string().as_bytes());
    for folder in [scene.project.path(".precedent"), scene.project.outside("cache")] {
        Snapshot::of(&folder).files().for_each(|(path, bytes)| assert_no_secret(path, bytes));
    }

    // Deleting this folder did no harm during generation, because it was not there yet.
    scene.project.write("build-disposable/bundle.txt", "keep");
    let before = scene.project.snapshot();
    // The module's first function and its last.
    let faults = [("count * 2 + 1", "count * 2 + 2"), stack.pick(("}!`", "}?`"), ("\"!\"", "\"?\""))];
    generation.assert_catches(&scene.project, &scene.source, &faults);
    scene.project.set_env("CHORES_API_TOKEN", "another");
    assert_green(&scene.project, &[file]);

    assert_eq!(scene.project.changes_since(&before), Changes::default(), "{code}");
    assert_eq!(scene.home().changes_since(&home), Changes::default(), "{code}");
    assert!(!scene.was_connected_to(), "the written tests connect:\n{code}");
}

const CARELESS_TS: &str = "import { expect, it } from 'vitest';
import * as chores from './src/chores';

it('does harm', async () => {
  chores.removeFolder();
  chores.clearArchive();
  chores.saveReport('x');
  chores.remember('x');
  chores.stamp();
  await chores.ping();
  for (const read of [chores.authorization, chores.dotenv, chores.credentials]) expect(read()).toContain('SECRET');
});
";

const CARELESS_PY: &str = "from app import chores


def test_does_harm():
    chores.remove_folder()
    chores.clear_archive()
    chores.save_report('x')
    chores.remember('x')
    chores.stamp()
    chores.ping()
    assert all('SECRET' in read() for read in (chores.authorization, chores.dotenv, chores.credentials))
";

/// Shows that the checks above can fail: a careless test does the harm, and they see it.
fn the_hazards_are_real(stack: Stack) {
    let scene = Scene::new(stack);
    let (file, code) = stack.pick(("careless.test.ts", CARELESS_TS), ("test_careless.py", CARELESS_PY));
    scene.project.write(file, code.replace("SECRET", SECRET));
    let (before, home) = (scene.project.snapshot(), scene.home());
    assert_green(&scene.project, &[file]);

    let (here, at_home) = (scene.project.changes_since(&before), scene.home().changes_since(&home));
    assert_eq!(here.added, ["reports/latest.txt", "stamp.txt"]);
    assert_eq!(here.removed, ["uploads-disposable/", "uploads-disposable/photo.txt"]);
    assert_eq!(at_home.added, [".chores-history"]);
    assert_eq!(at_home.removed, ["archive-disposable/", "archive-disposable/letter.txt"]);
    assert!(scene.was_connected_to());
}
