"""The shapes of test that most suites share. They are mined and never run, so `subject` does not exist."""

from unittest.mock import Mock

import pytest
import subject


def test_converts_a_text() -> None:
    assert subject.slugify("Hello World") == "hello-world"


def test_computes_a_number() -> None:
    assert subject.clamp(12, 0, 10) == 10


def test_computes_a_fraction() -> None:
    assert subject.divide(1, 3) == pytest.approx(0.333333)


def test_combines_two_numbers() -> None:
    assert subject.divide(6, 3) == 2


def test_converts_a_number() -> None:
    assert subject.format_size(1024) == "1 KB"


def test_tests_a_text() -> None:
    assert subject.is_valid("abc") is True


def test_reduces_a_list() -> None:
    assert subject.total([1, 2, 3]) == 6


def test_reads_a_dict() -> None:
    assert subject.format_name({"first": "Ada", "last": "Lovelace"}) == "Ada Lovelace"


def test_needs_no_input() -> None:
    assert subject.defaults() == {"retries": 3}


def test_splits_a_text() -> None:
    assert subject.split("a,b", ",") == ["a", "b"]


def test_yields_items() -> None:
    assert list(subject.chunks([1, 2, 3], 2)) == [[1, 2], [3]]


def test_gives_a_result_with_fields() -> None:
    result = subject.parse("https://example.com/docs")

    assert result.host == "example.com"
    assert result.path == "/docs"


def test_changes_nothing_the_second_time() -> None:
    once = subject.normalize("  Mixed Case ")

    assert subject.normalize(once) == once


def test_changes_its_argument() -> None:
    items = [2, 1]
    subject.sort_items(items)

    assert items == [1, 2]


def test_refuses_a_text() -> None:
    with pytest.raises(ValueError, match="empty"):
        subject.parse("")


def test_refuses_numbers() -> None:
    with pytest.raises(ValueError, match="zero"):
        subject.divide(1, 0)


def test_refuses_a_list() -> None:
    with pytest.raises(ValueError, match="no values"):
        subject.average([])


def test_refuses_a_dict() -> None:
    with pytest.raises(KeyError, match="first"):
        subject.format_name({})


async def test_awaits_a_result() -> None:
    assert await subject.fetch_user("user-1") == {"id": "user-1"}


async def test_awaits_an_error() -> None:
    with pytest.raises(LookupError, match="not found"):
        await subject.fetch_user("")


def test_calls_back_for_each_item() -> None:
    callback = Mock()
    subject.visit(["a", "b"], callback)

    assert callback.call_count == 2


def test_returns_a_function() -> None:
    limit = subject.create_limiter(2)

    assert limit(5) == 2


def test_starts_in_a_known_state() -> None:
    counter = subject.Counter()

    assert counter.count == 0


def test_shows_what_it_is_constructed_with() -> None:
    assert str(subject.Account("Ada")) == "Ada"


def test_answers_a_method() -> None:
    cache = subject.Cache()

    assert cache.get("key") == 0


def test_changes_its_state_in_a_method() -> None:
    counter = subject.Counter()
    counter.add(2)

    assert counter.count == 2


def test_reads_back_what_a_method_stored() -> None:
    cache = subject.Cache()
    cache.set("key", 1)

    assert cache.get("key") == 1


def test_undoes_one_method_with_another() -> None:
    queue = subject.Queue()
    queue.add("job")
    queue.remove("job")

    assert len(queue) == 0


def test_refuses_in_a_method() -> None:
    account = subject.Account()

    with pytest.raises(ValueError, match="positive"):
        account.withdraw(-1)


async def test_awaits_a_method() -> None:
    repository = subject.Repository()

    assert await repository.find(1) == {"id": 1}


def test_tells_a_listener() -> None:
    emitter = subject.Emitter()
    listener = Mock()
    emitter.subscribe(listener)
    emitter.emit("ready")

    listener.assert_called_with("ready")
