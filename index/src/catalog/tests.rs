//! Tests of retrieval, on small Python packages.

use camino::Utf8Path;
use itertools::Itertools;
use precedent_corpus::mine::{self, Depth, Suite};
use precedent_corpus::source::Sources;
use precedent_corpus::workspace::{Role, Workspace};

use super::*;
use crate::{EncodedSuite, MinedFile, Yields};

const SOURCE: &str = "
def parse_date(text: str): return text.split('-')
def parse_time(text: str): return text.split(':')
def format_price(amount: int): return str(amount)
def round_price(amount: int): return round(amount)
async def fetch_price(amount: int): return amount
async def load_user(key: int): return key
";

const TESTS: &str = "
from shop import fetch_price, format_price, parse_date

def test_splits_a_date():
    assert len(parse_date('1-2')) == 2

def test_formats_one():
    assert format_price(1) == '1'

def test_formats_two():
    assert format_price(2) == '2'

def test_formats_three():
    assert format_price(3) == '3'

async def test_fetches():
    assert await fetch_price(1) == 1

def test_arithmetic():
    assert sum([1, 2]) == 3
";

struct Fixture {
    _dir: tempfile::TempDir,
    workspace: Workspace,
    snapshot: Snapshot,
    catalog: Catalog,
}

impl Fixture {
    fn new(files: &[(&str, &str)]) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(dir.path()).unwrap();
        for (path, text) in [(".git/HEAD", ""), ("pyproject.toml", ""), ("shop.py", SOURCE)].iter().chain(files) {
            fs_err::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs_err::write(root.join(path), text).unwrap();
        }
        let workspace = Workspace::discover(root).unwrap();
        let tests = workspace.files.iter().filter(|file| file.role == Role::Test).map(|file| file.path.as_path());
        let mut snapshot = Snapshot::default();
        for suite in mine::suites(&Sources::new(&workspace), &tests.collect_vec(), Depth::Deep, &|| {}) {
            let Suite { path, package, .. } = suite.clone().unwrap();
            let outcome = Ok(snapshot.add_suite(EncodedSuite::of(suite.unwrap()).unwrap()));
            let mined = MinedFile { package, depth: Depth::Deep, inputs: Vec::new(), outcome };
            snapshot.manifest.files.insert(path, mined);
        }
        let catalog = Catalog::of(&mut snapshot, Embedder::hashed(), true, &()).unwrap();
        Self { _dir: dir, workspace, snapshot, catalog }
    }

    fn shop() -> Self {
        Self::new(&[("test_shop.py", TESTS)])
    }

    /// All that is retrieved for a function of `shop.py`.
    fn retrieve(&self, function: &str, yields: &Yields) -> Vec<Match<'_>> {
        let file = "shop.py".into();
        let module = Sources::new(&self.workspace).module(file).unwrap();
        let code = Description::of(module.functions.iter().find(|it| it.name == function).unwrap(), None);
        let package = self.workspace.package_of(file).unwrap();
        let owns = |path: &Utf8Path| self.workspace.package_of(path).is_some_and(|owner| owner.dir == package.dir);
        self.catalog.retrieve(&Target { package, file, owns: &owns }, &[code], 999, yields, &()).unwrap().remove(0)
    }

    /// The title of the first example of the best pattern.
    fn best(&self, function: &str) -> &str {
        let best = self.retrieve(function, &Yields::default())[0].entry;
        &self.catalog.pattern(best).unwrap().places[0].title
    }
}

#[test]
fn a_similar_pattern_seen_once_beats_the_popular_one_and_the_starter_pack() {
    let shop = Fixture::shop();

    assert!(shop.best("parse_time").contains("splits"));
    assert!(shop.best("round_price").contains("formats"));
}

#[test]
fn async_code_gets_the_pattern_that_awaits() {
    assert!(Fixture::shop().best("load_user").contains("fetches"));
}

#[test]
fn only_patterns_of_the_language_with_a_subject_are_retrieved_best_first() {
    let shop = Fixture::shop();

    let found = shop.retrieve("parse_time", &Yields::default());

    assert!(found.iter().all(|it| it.entry.language == Language::Python && (0.0..=1.0).contains(&it.score)));
    assert!(found.iter().all(|it| is_fillable(&shop.catalog.pattern(it.entry).unwrap().skeleton)));
    assert!(found.is_sorted_by(|a, b| a.score >= b.score));
}

#[test]
fn the_starter_pack_serves_a_package_with_no_tests() {
    let shop = Fixture::new(&[]);

    let found = shop.retrieve("parse_time", &Yields::default());

    assert!(!found.is_empty() && found.iter().all(|it| it.entry.is_starter));
}

#[test]
fn the_starter_pack_beats_a_pattern_for_another_kind_of_subject() {
    let class = "class Cart:\n    def total(self): return 0\n";
    let test = "from cart import Cart\n\ndef test_total():\n    cart = Cart()\n    assert cart.total() == 0\n";
    let shop = Fixture::new(&[("cart.py", class), ("test_cart.py", test)]);

    assert!(shop.retrieve("parse_time", &Yields::default())[0].entry.is_starter);
}

#[test]
fn a_pattern_that_needs_another_packages_helper_is_not_retrieved() {
    let test = "
from clock import parse_time

def tidy(parts):
    return sorted(parts)

def test_parses():
    assert tidy(parse_time('1:2')) == ['1', '2']
";
    let shop = Fixture::new(&[("other/pyproject.toml", ""), ("other/clock.py", SOURCE), ("other/test_clock.py", test)]);
    let needs_helper = |entry: &Entry| entry.structure.contains("tidy");

    assert!(shop.catalog.entries().iter().any(needs_helper));
    assert!(!shop.retrieve("parse_time", &Yields::default()).iter().any(|it| needs_helper(it.entry)));
}

#[test]
fn yields_raise_and_lower_applicability() {
    let shop = Fixture::shop();
    let id = [shop.retrieve("parse_time", &Yields::default())[0].entry.id.clone()];
    let score = |tried: &[PatternId], kept: &[PatternId]| {
        let mut yields = Yields::default();
        yields.add(tried, kept);
        shop.retrieve("parse_time", &yields).iter().find(|it| it.entry.id == id[0]).unwrap().score
    };

    assert!(score(&id, &[]) < score(&[], &[]) && score(&[], &[]) < score(&id, &id));
}

#[test]
fn the_same_suites_give_the_same_bytes_and_a_stored_catalog_ranks_alike() {
    let (first, mut second) = (Fixture::shop(), Fixture::shop());
    assert_eq!(first.snapshot.manifest, second.snapshot.manifest);

    second.catalog = Catalog::of(&mut second.snapshot, Embedder::hashed(), true, &()).unwrap();

    let ranking = |shop: &Fixture| {
        shop.retrieve("parse_time", &Yields::default()).iter().map(|it| (it.entry.id.clone(), it.score)).collect_vec()
    };
    assert_eq!(ranking(&first), ranking(&second));
}

#[test]
fn a_search_finds_a_title_and_nothing_for_nonsense() {
    let shop = Fixture::shop();

    assert!(shop.catalog.search("splits dates", &()).unwrap()[0].entry.titles.contains("splits"));
    assert_eq!(shop.catalog.search("zzqx", &()).unwrap().len(), 0);
}
