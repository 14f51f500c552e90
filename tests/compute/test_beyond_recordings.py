"""What Hive 2.3 cannot record: newer functions, our departures, and sizes past a script's."""

import numpy as np
import pytest

from hive_kernel import HiveError
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.functions.mathematics.elementary import random_fraction
from hive_kernel.core.datatypes import BIGINT


def test_murmur_hash_agrees_with_the_class_in_hives_jars(rows):
    calls = ", ".join(f"murmur_hash({value})" for value in ["1", "''", "'abcdefg'", "'日本'", "NULL"])
    hashes = rows(f"SELECT {calls}")
    assert hashes == ["1321152925\t-965378730\t-1505298702\t529705047\t0"]


def test_murmur_hash_ignores_padding_and_trailing_zeros(rows):
    assert rows(
        "SELECT murmur_hash(cast('a' AS CHAR(5))) = murmur_hash('a'),"
        " murmur_hash(cast(1.5 AS DECIMAL(9,4))) = murmur_hash(unhex('0F')),"
        " murmur_hash(TIMESTAMP '1970-01-01 00:00:01') = murmur_hash(1)"
    ) == ["true\ttrue\ttrue"]


@pytest.mark.parametrize("suffix", ["", "D", "BD"])
@pytest.mark.parametrize(("ends", "buckets"), [("0, 10", "0 1 2 5 6 6"), ("10, 0", "6 6 5 1 1 0")])
def test_width_bucket(rows, suffix, ends, buckets):
    numbers = ", ".join(f"{number}{suffix}" for number in (-1, 0, 2, 9, 10, 11))
    query = f"SELECT width_bucket(n, {ends}, 5) FROM (SELECT explode(array({numbers})) AS n) t"
    assert rows(query) == buckets.split()


def test_width_bucket_needs_buckets(rows):
    with pytest.raises(HiveError, match="count above zero"):
        rows("SELECT width_bucket(1, 0, 10, 0)")


def test_the_word_false_is_false(rows):
    assert rows("SELECT cast('False' AS BOOLEAN), cast('abc' AS BOOLEAN)") == ["false\ttrue"]


def test_a_list_of_ten_thousand_items(rows):
    items = ", ".join(map(str, range(0, 20_000, 2)))
    assert rows(f"SELECT n IN ({items}) FROM (SELECT explode(array(19998L, 7L)) AS n) t") == ["true", "false"]


def test_a_seeded_sequence_does_not_depend_on_batches():
    def drawn(*lengths):
        state = {}
        batches = [random_fraction(Column.constant(BIGINT, 42, n), length=n, state=state) for n in lengths]
        return np.concatenate([batch.values() for batch in batches])

    assert (drawn(30_000) == drawn(1, 0, 8192, 21_807)).all()
    assert drawn(1)[0] == 0.7275636800328681
