"""The thresholds at their two extremes, so that a test's few rows take every path that large tables take, or none."""

from dataclasses import fields

from hive_kernel.core.tuning import Tuning

ALL_SMALL = {threshold.name: 2**40 for threshold in fields(Tuning)} | {"max_direct_index_slots": 2**27}
ALL_LARGE = dict.fromkeys(ALL_SMALL, 1) | {
    "min_bytes_to_optimize": 0,
    "max_inline_rows": 0,
    "max_bytes_held": 2**40,
    # Not 1, at which a table of a thousand rows would take minutes.
    "batch_rows": 32,
    "batch_bytes": 1000,
    "piece_bytes": 4000,
    "join_pairs_per_batch": 512,
    "min_rows_for_threads": 8,
    "min_rows_for_dictionary": 2,  # A constant is computed on one row.
    "key_sample_rows": 2,
    "thread_block_rows": 16,
    "cache_block_rows": 16,
    "cache_block_bytes": 64,  # A word of the bitmap.
    "json_block_bytes": 1000,
    "bytes_per_slice": 4000,
    "framed_rows_per_batch": 50,
    "text_sort_run_rows": 2,
    "partial_aggregate_trial_rows": 4,
    "rows_per_top_n_sample": 2,
}
# Every input that an operator holds goes to a file, in parts of a few rows.
ALL_SPILLED = {"max_bytes_held": 0, "min_rows_to_reserve": 1, "spilled_part_bytes": 1500}
TUNINGS = {"as shipped": {}, "all small": ALL_SMALL, "all large": ALL_LARGE}
