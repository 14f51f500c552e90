"""Every size at which the engine changes how it works. None of them may change an answer.

The tests replay Hive's recorded answers three times: with these values, with every input counting as small, and with
every input counting as large. Limits past which input is refused are not here, but beside what they guard.
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(slots=True)
class Tuning:
    """A larger value always means that more inputs count as small."""

    # Planning
    min_bytes_to_optimize: int = 4_000_000  # Below it, any plan takes less time than sampling the tables would.
    max_inline_rows: int = 2**18  # Waking another thread would take as long as the work.
    max_top_n_rows: int = 10_000  # With more wanted, cutting each batch down first saves nothing.

    # Batches and threads
    batch_rows: int = 2**18
    batch_bytes: int = 2**25
    small_file_bytes_per_batch: int = 2_000_000
    min_rows_for_threads: int = 600_000  # More than a batch holds, so that a batch's own thread starts no others.

    # Keys and sorting
    min_rows_for_dictionary: int = 512  # On fewer, finding a column's dictionary costs more than it saves.
    key_sample_rows: int = 2**14  # With more, a sample's variety chooses between hashing and sorting.
    min_rows_for_approximate_sort: int = 2**14  # By a key's leading bits, and then exactly only where those tie.
    rows_per_top_n_sample: int = 61  # A prime, since a join repeats rows in a cycle.

    # Aggregates
    partial_aggregate_trial_rows: int = 2**15

    # Joins
    join_pairs_per_batch: int = 2**17
    min_pairs_per_row_for_range_join: int = 24  # It has to sort both sides first.
    min_probe_rows_per_constant: int = 2000
    min_rows_for_bloom_filter: int = 2**15
    min_pairs_to_estimate: int = 2**16
    max_build_rows_rehashed: int = 2**17


tuning = Tuning()
