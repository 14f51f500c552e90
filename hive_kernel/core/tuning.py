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

    # Batches, threads and memory
    batch_rows: int = 2**18
    batch_bytes: int = 2**25
    small_file_bytes_per_batch: int = 2_000_000
    write_buffer_bytes: int = 2**28  # of rows that wait to be written; fewer where the memory is small
    piece_bytes: int = 2**25  # of rows that one thread encodes as a part of a file
    max_files_written_unsorted: int = 64  # With more reducers, a buffer's share for each would make tiny stripes.
    max_bytes_held: int = 2**40  # An operator spills an input that is larger, or that the memory has no room for.
    spilled_part_bytes: int = 2**26  # fewer where the memory is small
    printed_rows_per_batch: int = 50_000
    min_rows_for_threads: int = 600_000  # More than a batch holds, so that a batch's own thread starts no others.
    thread_block_rows: int = 2**16
    cache_block_rows: int = 2**13  # So many, and their temporaries, stay in the processor's cache.
    cache_block_bytes: int = 2**18
    min_rows_to_reserve: int = 2048  # Measuring fewer would take longer than computing them.
    max_bytes_per_call: int = 192 << 20  # A function whose temporaries would be larger is called on slices.
    bytes_per_slice: int = 32 << 20
    max_profile_bytes_kept: int = 16 << 20  # EXPLAIN ANALYZE lets more rows go, and runs again if they are asked for.

    # Keys and sorting
    min_rows_for_dictionary: int = 512  # On fewer, finding a column's dictionary costs more than it saves.
    key_sample_rows: int = 2**14  # With more, a sample's variety chooses between hashing and sorting.
    min_rows_for_approximate_sort: int = 2**14  # By a key's leading bits, and then exactly only where those tie.
    rows_per_top_n_sample: int = 61  # A prime, since a join repeats rows in a cycle.
    text_sort_run_rows: int = 2**12

    # Joins
    # An array with a slot for each possible key beats hashing even when it is nearly empty: its untouched pages are
    # never really allocated.
    max_direct_index_slots: int = 2**25
    max_build_rows_rehashed: int = 2**17  # Arrow hashes a build side of text again for each probe batch.
    join_pairs_per_batch: int = 2**17
    min_pairs_to_estimate: int = 2**16
    min_pairs_per_row_for_range_join: int = 24  # It has to sort both sides first.
    min_probe_rows_per_constant: int = 2000

    # Aggregates and windows
    partial_aggregate_trial_rows: int = 2**15
    min_rows_per_group_to_prefilter: int = 16  # min and max of text first compare its leading bytes.
    min_rows_per_group_for_own_sort: int = 64
    min_partition_rows_for_own_call: int = 1024
    framed_rows_per_batch: int = 2**21
    min_frames_to_accumulate: int = 2**12
    min_wide_frame_rows: int = 64  # Wider frames, on average, are merged from blocks.

    # Functions
    min_rows_to_short_circuit: int = 50_000  # On fewer, AND and OR evaluate a cheap condition on every row.
    max_in_list_compared: int = 4  # A longer list is hashed.
    min_rows_for_byte_search: int = 750  # LIKE and instr search all the rows' bytes at once.
    min_rows_per_like_pattern: int = 50
    min_rows_for_long_division: int = 100
    min_rows_for_calendar_table: int = 256
    min_rows_for_json_template: int = 400
    json_block_bytes: int = 2**22  # Few enough for the cache, and enough that threads seldom wait for Python's lock.


tuning = Tuning()
