//! Tests of the store.

use std::sync::Mutex;

use camino::Utf8PathBuf;
use precedent_corpus::Language;
use precedent_corpus::mine::{Depth, Suite};

use super::*;

#[derive(Default)]
struct Warnings(Mutex<Vec<String>>);

impl Monitor for Warnings {
    fn warn(&self, message: &str) {
        self.0.lock().unwrap().push(message.into());
    }
}

struct Interrupted;

impl Monitor for Interrupted {
    fn is_interrupted(&self) -> bool {
        true
    }
}

fn new_store() -> (tempfile::TempDir, Store) {
    let dir = tempfile::Builder::new().prefix("é [store] ").tempdir().unwrap();
    let store = Store::open(Utf8Path::from_path(dir.path()).unwrap(), &()).unwrap();
    (dir, store)
}

fn suite(fixture: &str) -> Suite {
    Suite {
        fixtures: vec![fixture.into()],
        ..Suite::empty("tests/conftest.py".into(), Utf8PathBuf::new(), Language::Python)
    }
}

fn snapshot_of(suite: &Suite) -> Snapshot {
    let mut snapshot = Snapshot::default();
    let outcome = Ok(snapshot.add_suite(EncodedSuite::of(suite.clone()).unwrap()));
    let mined = MinedFile { package: Utf8PathBuf::new(), depth: Depth::Deep, inputs: Vec::new(), outcome };
    snapshot.manifest.files.insert(suite.path.clone(), mined);
    snapshot
}

fn stored_suites(store: &Store, monitor: &dyn Monitor) -> Vec<Suite> {
    let snapshot = store.load(monitor).unwrap();
    snapshot.manifest.files.values().map(|file| snapshot.suite(file.outcome.as_ref().unwrap()).unwrap()).collect()
}

fn change_database(store: &Store, change: impl FnOnce(&sled::Db)) {
    let database = database::open(&store.database()).unwrap();
    change(&database);
    database.flush().unwrap();
}

#[test]
fn a_new_store_is_empty_and_ignores_itself_in_git() {
    let (dir, store) = new_store();

    assert_eq!(stored_suites(&store, &()), []);
    assert_eq!(std::fs::read_to_string(dir.path().join(".precedent/.gitignore")).unwrap(), "*\n");
}

#[test]
fn saving_replaces_what_was_stored() {
    let (_dir, store) = new_store();
    store.save(&snapshot_of(&suite("old")), &()).unwrap();

    store.save(&snapshot_of(&suite("new")), &()).unwrap();

    assert_eq!(stored_suites(&store, &()), [suite("new")]);
    change_database(&store, |database| {
        assert_eq!(database.len(), 4, "the format, the manifest and two parts of a suite")
    });
}

#[test]
fn a_store_of_another_format_is_dropped_without_a_warning() {
    let (_dir, store) = new_store();
    store.save(&snapshot_of(&suite("ledger")), &()).unwrap();
    change_database(&store, |database| _ = database.insert("format", "0").unwrap());
    let warnings = Warnings::default();

    assert_eq!(stored_suites(&store, &warnings), []);
    assert!(warnings.0.lock().unwrap().is_empty());
}

#[test]
fn a_changed_value_is_noticed_and_reported() {
    let (_dir, store) = new_store();
    let snapshot = snapshot_of(&suite("ledger"));
    store.save(&snapshot, &()).unwrap();
    let key = snapshot.manifest.named_blobs().pop_first().unwrap();
    change_database(&store, |database| _ = database.insert(key.to_be_bytes(), "other").unwrap());
    let warnings = Warnings::default();

    assert_eq!(stored_suites(&store, &warnings), []);
    assert!(warnings.0.lock().unwrap()[0].contains("was damaged"));
}

#[test]
fn damaged_files_give_the_old_contents_or_none_and_can_be_saved_over() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.fill(0xa5),
        |bytes| bytes.iter_mut().step_by(97).for_each(|byte| *byte ^= 0x40),
    ];
    for (name, damage) in itertools::iproduct!(["db", "conf"], damages) {
        let (_dir, store) = new_store();
        store.save(&snapshot_of(&suite("old")), &()).unwrap();
        let path = store.database().join(name);
        let mut bytes = std::fs::read(&path).unwrap();
        damage(&mut bytes);
        std::fs::write(path, bytes).unwrap();

        assert!(stored_suites(&store, &()).iter().all(|found| *found == suite("old")));
        store.save(&snapshot_of(&suite("new")), &()).unwrap();
        assert_eq!(stored_suites(&store, &()), [suite("new")]);
    }
}

#[test]
fn writers_wait_for_each_other() {
    let (_dir, store) = new_store();
    let id = ["a".to_owned()];

    std::thread::scope(|scope| {
        for writer in ["a", "b", "c"] {
            let (store, id) = (&store, &id);
            scope.spawn(move || {
                store.save(&snapshot_of(&suite(writer)), &()).unwrap();
                store.record_yield(id, id, &()).unwrap();
                assert_eq!(stored_suites(store, &()).len(), 1);
            });
        }
    });

    store.count_yields(|_| true, &()).unwrap();
    assert_eq!(store.yields().rate("a"), 0.8);
}

#[test]
fn an_interrupt_ends_the_wait_for_the_lock() {
    let (_dir, store) = new_store();
    let _held = store.lock(&()).unwrap();

    assert!(matches!(store.load(&Interrupted), Err(Error::Interrupted)));
}

#[test]
fn yields_rank_only_once_they_are_counted() {
    let (_dir, store) = new_store();
    let ids = ["kept", "dropped", "gone"].map(String::from);
    let rates = || ids.each_ref().map(|id| store.yields().rate(id));
    store.record_yield(&ids, &ids[..1], &()).unwrap();
    assert_eq!(rates(), [0.5; 3]);

    store.count_yields(|id| id != "gone", &()).unwrap();

    assert_eq!(rates(), [2.0 / 3.0, 1.0 / 3.0, 0.5]);
}
