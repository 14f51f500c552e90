"""The three Hives, and every difference between them, each declared once.

Code asks `settings.has(NULLS_SORT_LAST)`, and never which version is running. The manual's table, the hints and
`%%hive --versions` are made from these declarations.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from hive_kernel.core.errors import HiveError


class Version(StrEnum):
    V2 = "2.3"
    V3 = "3.1"
    V4 = "4"

    @property
    def release(self) -> str:
        """The release whose answers are given."""
        return {Version.V2: "2.3.9", Version.V3: "3.1.3", Version.V4: "4.0.1"}[self]

    @staticmethod
    def named(name: object) -> Version:
        """By its name or its release's, or by the first number alone."""
        for version in Version:
            if f"{version.release}.".startswith(f"{name}."):
                return version
        raise HiveError(f"There is no Hive {name} here", hint=f"Choose one of {', '.join(Version)}.")


ONLY_2, ONLY_3, ONLY_4 = (frozenset([version]) for version in Version)
UNTIL_3, SINCE_3 = ONLY_2 | ONLY_3, ONLY_3 | ONLY_4


def in_words(versions: Iterable[Version]) -> str:
    """As in "3.1 and 4"."""
    *earlier, last = sorted(versions)
    return f"{', '.join(earlier)} and {last}" if earlier else last


@dataclass(frozen=True, eq=False)
class Difference:
    """A rule that holds in some of the Hives."""

    name: str
    versions: frozenset[Version]
    sentence: str  # for a learner: what holds in those versions, and what holds in the others
    # Hive's own setting for it, which is true where it holds. A Hive that has the setting obeys it.
    setting: str | None = None

    @property
    def explanation(self) -> str:
        return f"In Hive {in_words(self.versions)}: {self.sentence}"


DIFFERENCES: list[Difference] = []


def _declare(name: str, versions: frozenset[Version], sentence: str, setting: str | None = None) -> Difference:
    DIFFERENCES.append(difference := Difference(name, versions, sentence, setting))
    return difference


# The language

NULLS_SORT_LAST = _declare(
    "nulls_sort_last",
    ONLY_4,
    "NULL is the largest value in ORDER BY and windows, so it comes first under DESC. In the other Hives it is the"
    " smallest.",
    setting="hive.default.nulls.last",
)
EXACT_SYNTAX = _declare(
    "exact_syntax",
    SINCE_3,
    "Only the chosen Hive's own syntax is accepted. As 2.3, this kernel also takes some of the newer Hives' syntax.",
)

# Queries and windows

RESERVED_WORDS_OF_HIVE_3 = _declare(
    "reserved_words_of_hive_3",
    SINCE_3,
    "More words are reserved, and need backticks as names: any, application, dec, numeric, sync, time and unique."
    " Hive 2.3 takes them bare.",
)
RESERVED_WORDS_OF_HIVE_4 = _declare(
    "reserved_words_of_hive_4",
    ONLY_4,
    "Still more words are reserved, such as qualify and some. Older Hives take them as bare names.",
)
DOT_IN_BACKTICKS = _declare(
    "dot_in_backticks",
    UNTIL_3,
    "One pair of backticks may hold both names, as in `db.table`. Hive 4 needs a pair for each: `db`.`table`.",
)
IS_NULL_BINDS_LAST = _declare(
    "is_null_binds_last",
    ONLY_4,
    "IS NULL and IS TRUE test the whole comparison or sum before them. In older Hives a + b IS NULL means a + (b IS"
    " NULL).",
)
IS_UNKNOWN = _declare("is_unknown", ONLY_4, "IS UNKNOWN is another way to write IS NULL. Older Hives lack it.")
TRIM_FROM = _declare(
    "trim_from",
    ONLY_4,
    "trim(BOTH 'x' FROM text) removes the characters that it is given. Older Hives trim only spaces.",
)
EXPLAIN_CBO = _declare("explain_cbo", ONLY_4, "EXPLAIN CBO prints the optimizer's plan. Older Hives have no such form.")
QUALIFY = _declare(
    "qualify", ONLY_4, "QUALIFY keeps rows by a window function. Older Hives need a subquery, and a WHERE outside it."
)
QUANTIFIED_COMPARISONS = _declare(
    "quantified_comparisons",
    ONLY_4,
    "A value can be compared with ANY, SOME or ALL of a subquery's values. Older Hives need IN, or the subquery's"
    " min or max.",
)
TABLE_VALUES = _declare(
    "table_values",
    SINCE_3,
    "TABLE (VALUES (1, 'a'), (2, 'b')) t (n, s) is a table, and a comma may come before LATERAL. Hive 2.3 needs"
    " stack() or UNION ALL.",
)
VALUES_IS_A_QUERY = _declare(
    "values_is_a_query",
    ONLY_4,
    "VALUES (1, 'a'), (2, 'b') is a query by itself. Older Hives need SELECT with UNION ALL.",
)
WITH_NAMES_COLUMNS = _declare(
    "with_names_columns",
    ONLY_4,
    "WITH t (a, b) AS (...) names a query's columns. Older Hives need aliases in its SELECT list.",
)
NULL_TREATMENT = _declare(
    "null_treatment",
    ONLY_4,
    "first_value and last_value take IGNORE NULLS. Older Hives need a second argument, as in last_value(x, true).",
)
WITHIN_GROUP = _declare(
    "within_group",
    ONLY_4,
    "percentile_cont, percentile_disc and the ranks are aggregates, with WITHIN GROUP (ORDER BY ...). Older Hives"
    " have only percentile and percentile_approx.",
)
FRAME_OF_ZERO_ROWS = _declare(
    "frame_of_zero_rows",
    ONLY_4,
    "A window's frame may start or end at 0 PRECEDING or 0 FOLLOWING. Older Hives need CURRENT ROW.",
)
SUBQUERY_ORDER_IS_DROPPED = _declare(
    "subquery_order_is_dropped",
    SINCE_3,
    "ORDER BY or SORT BY in a subquery, a WITH query or a view is dropped, unless it has a LIMIT. Hive 2.3 sorts.",
    setting="hive.remove.orderby.in.subquery",
)
DISTRIBUTED_ORDER_IS_DROPPED = _declare(
    "distributed_order_is_dropped",
    ONLY_4,
    "A subquery's SORT BY is dropped even after DISTRIBUTE BY. Older Hives sort there.",
)
GROUPING_ID_IS_BIGINT = _declare(
    "grouping_id_is_bigint",
    SINCE_3,
    "GROUPING__ID and grouping() are BIGINT. In Hive 2.3 the first is INT and the second TINYINT.",
)
GROUPING_KEYS_CAN_BE_AGGREGATED = _declare(
    "grouping_keys_can_be_aggregated",
    ONLY_4,
    "A key of ROLLUP, CUBE or GROUPING SETS can be an aggregate's argument too. Older Hives refuse that.",
)
EMPTY_ROLLUP_HAS_A_TOTAL = _declare(
    "empty_rollup_has_a_total",
    SINCE_3,
    "ROLLUP or CUBE of no rows still gives the row of the grand total. Hive 2.3 gives no row.",
)
AVERAGE_IS_A_QUOTIENT = _declare(
    "average_is_a_quotient",
    ONLY_3,
    "avg of a DECIMAL is computed as sum / count, and has that quotient's many digits. In the others it has four"
    " more digits than its argument.",
)
DISTINCT_AFTER_GROUPING = _declare(
    "distinct_after_grouping",
    ONLY_4,
    "SELECT DISTINCT can go with GROUP BY and aggregates. Older Hives need a subquery.",
)
COST_BASED_ANALYSIS = _declare(
    "cost_based_analysis",
    SINCE_3,
    "The cost-based optimizer reads the query: ORDER BY 1 works with SELECT *, a result's second id column is id_1,"
    " and some errors have other codes. As 2.3, queries are read without it.",
)
OPTIMIZER_DROPS_MAPJOIN_HINTS = _declare(
    "optimizer_drops_mapjoin_hints",
    SINCE_3,
    "A MAPJOIN hint needs hive.cbo.enable off, as well as hive.ignore.mapjoin.hint. Hive 2.3 needs only the second.",
)
JOINS_REUSE_A_GROUPS_REDUCERS = _declare(
    "joins_reuse_a_groups_reducers",
    ONLY_3,
    "On Tez, a GROUP BY on a join's key hands its rows to the join by a one-to-one edge. The other Hives shuffle them"
    " again.",
)
BUCKETS_ARE_ALWAYS_SORTED = _declare(
    "buckets_are_always_sorted",
    ONLY_4,
    "With no SORTED BY, an INSERT sorts each bucket's rows by the bucketing columns. The other Hives do not.",
)
EVERY_REPEATED_NAME_IS_NUMBERED = _declare(
    "every_repeated_name_is_numbered",
    ONLY_4,
    "A column that is selected twice is numbered too, as are those of a join on <=>. Older Hives repeat the name"
    " there.",
)
STARRED_NAMES_ARE_AMBIGUOUS = _declare(
    "starred_names_are_ambiguous",
    ONLY_4,
    "A name that a subquery's * gives twice is ambiguous outside it. Older Hives take the first column of that name.",
)
OPTIMIZER_READS_LATERAL_VIEWS = _declare(
    "optimizer_reads_lateral_views",
    ONLY_4,
    "A statement with a LATERAL VIEW or SORT BY can have scalar subqueries, INTERSECT, USING, and ORDER BY what is not"
    " selected. Hive 3.1 refuses those there.",
)
CORRELATION_ONLY_IN_WHERE = _declare(
    "correlation_only_in_where",
    SINCE_3,
    "A subquery names the outer query's columns in its own WHERE, and not in its SELECT list, HAVING, FROM or a UNION."
    " As 2.3, this kernel takes most of those too.",
)
CORRELATED_JOINS_AND_WINDOWS = _declare(
    "correlated_joins_and_windows",
    ONLY_4,
    "A subquery's ON can name the outer query's columns too, and a correlated EXISTS can select a window function."
    " Hive 3.1 refuses both.",
)
EXISTS_KEEPS_ITS_LIMIT = _declare(
    "exists_keeps_its_limit",
    ONLY_3,
    "On a cluster, a LIMIT in a correlated EXISTS loses matches, by a bug that Hive 4 lacks. Here it does not, with a"
    " notice.",
)
SUBQUERY_ERRORS_HAVE_A_CLASS = _declare(
    "subquery_errors_have_a_class",
    ONLY_4,
    "An error in a subquery is a CalciteSubquerySemanticException, with the code of its cause. Hive 3.1 often gives"
    " another code, or none.",
)
CORRELATED_EXISTS_TAKES_AGGREGATES = _declare(
    "correlated_exists_takes_aggregates",
    frozenset([Version.V2, Version.V4]),
    "EXISTS can test a correlated subquery that aggregates without GROUP BY, and is then always true. Hive 3.1"
    " refuses it.",
)


# Types and casts

BIGINT_AND_STRING_DO_NOT_COMPARE = _declare(
    "bigint_and_string_do_not_compare",
    SINCE_3,
    "Comparing a BIGINT with a STRING is refused, unless hive.strict.checks.type.safety is off. In 2.3 both are read"
    " as DOUBLE, which can make two long ids equal.",
)
LOSSY_COMPARISONS_ARE_REFUSED = _declare(
    "lossy_comparisons_are_refused",
    ONLY_4,
    "A BIGINT or a DECIMAL cannot be compared with any text, even '1', nor a BIGINT with a DOUBLE, unless"
    " hive.strict.checks.type.safety is off. 3.1 refuses only a BIGINT with a STRING, and reads '1' as a number.",
)
INTEGER_CASTS_SKIP_BLANKS = _declare(
    "integer_casts_skip_blanks", SINCE_3, "CAST(' 12 ' AS INT) is 12. In 2.3 the blanks make it NULL."
)
DECIMAL_CONSTANTS_KEEP_SCALE = _declare(
    "decimal_constants_keep_scale",
    ONLY_4,
    "A constant DECIMAL keeps its type's scale, so CAST(1.5 AS DECIMAL(5,2)) prints as 1.50. In the other Hives it"
    " prints as 1.5, and counts as DECIMAL(2,1) in arithmetic.",
)
DECIMAL_TEXT_KEEPS_ZEROS = _declare(
    "decimal_text_keeps_zeros",
    ONLY_4,
    "A DECIMAL that is made a string keeps the zeros at its end, as in '2.50'. In the other Hives it is '2.5'.",
)
NULL_OPERAND_TAKES_OTHER_TYPE = _declare(
    "null_operand_takes_other_type", SINCE_3, "An INT plus a bare NULL has the type INT. In 2.3 it has the type DOUBLE."
)
IN_COMPARES_AS_EQUALS = _declare(
    "in_compares_as_equals",
    SINCE_3,
    "IN and CASE x WHEN compare as = does, so 3 IN ('03') is true. In 2.3 a number beside a string is compared as a"
    " string.",
)
CASE_COMPARES_NUMBERS_AS_TEXT = _declare(
    "case_compares_numbers_as_text",
    ONLY_4,
    "CASE '03' WHEN 3 compares strings again, as in 2.3, and does not match. In 3.1 it compares numbers.",
)
IN_TAKES_MIXED_CONSTANTS = _declare(
    "in_takes_mixed_constants",
    ONLY_4,
    "A number IN (7, 'x') is false unless it is 7, as in 2.3. 3.1 reads the 'x' as NULL, and gives NULL.",
)
NO_NUMBER_COMPARES_AS_NULL = _declare(
    "no_number_compares_as_null",
    ONLY_4,
    "A number column = 'x' is NULL, so NOT of it is too. In the other Hives it is false.",
)
BRANCHES_MIX_MORE_TYPES = _declare(
    "branches_mix_more_types",
    SINCE_3,
    "CASE, IF, coalesce and array can mix a DATE with a TIMESTAMP, and a number with a CHAR or a VARCHAR. 2.3"
    " refuses that.",
)
BRANCHES_KEEP_LENGTHS = _declare(
    "branches_keep_lengths",
    SINCE_3,
    "CASE, IF, coalesce and array of two CHARs, or of two VARCHARs, give the longer type. 2.3 gives a STRING.",
)
ORC_MAPS_KEEP_ORDER = _declare(
    "orc_maps_keep_order",
    SINCE_3,
    "A map read from ORC has its keys in the order stored. In 2.3 it has the order of their hashes.",
)
CASE_CHANGE_ERROR_CODE = _declare(
    "case_change_error_code",
    ONLY_4,
    "upper and lower refuse an array, a map or a struct with Error 10014. In the other Hives the code is 10016.",
)
INTEGER_BRANCH_COUNTS_ITS_DIGITS = _declare(
    "integer_branch_counts_its_digits",
    ONLY_4,
    "coalesce(price, 0) has the type of a DECIMAL price, as do CASE and IF. In the other Hives the type has room for"
    " any INT.",
)
CONDITIONS_ARE_CAST = _declare(
    "conditions_are_cast",
    ONLY_4,
    "WHERE, AND, OR and NOT cast a number or a string to BOOLEAN, so 0 is false. In the other Hives they refuse it.",
)
NESTED_VALUES_COMPARE = _declare(
    "nested_values_compare",
    ONLY_4,
    "=, <> and <=> take two arrays, maps or structs of one type. In the other Hives only a join's keys may be such"
    " values.",
)
DECIMAL_HAS_OTHER_NAMES = _declare(
    "decimal_has_other_names", SINCE_3, "NUMERIC and DEC are other names for DECIMAL. 2.3 does not know them."
)
REAL_IS_FLOAT = _declare("real_is_float", ONLY_4, "REAL is another name for FLOAT. The earlier Hives do not know it.")
OPTIMIZER_DROPS_TESTED_CAST = _declare(
    "optimizer_drops_tested_cast",
    ONLY_3,
    "On a cluster, CAST(s AS INT) IS NOT NULL is true for any string, by a bug that the other Hives lack. Here it is"
    " false for one that is no number, with a notice.",
)

# Dates and times

TIMESTAMPS_HAVE_NO_ZONE = _declare(
    "timestamps_have_no_zone",
    SINCE_3,
    "A TIMESTAMP has no zone, so every day has 24 hours. In the other Hives it follows the local zone and its summer"
    " time.",
)
UNIX_TIME_IN_UTC = _declare(
    "unix_time_in_utc",
    ONLY_3,
    "from_unixtime, unix_timestamp, date_format and casts of a TIMESTAMP to seconds work in UTC. In the other Hives"
    " they use the local zone.",
)
PROLEPTIC_CALENDAR = _declare(
    "proleptic_calendar",
    SINCE_3,
    "The Gregorian calendar holds for all years. In the other Hives days before 15 October 1582 follow the Julian"
    " calendar.",
)
PARQUET_IS_PROLEPTIC = _declare(
    "parquet_is_proleptic",
    ONLY_3,
    "A Parquet file counts all its days by the Gregorian calendar. The other Hives write those before 15 October 1582"
    " by the Julian one.",
)
JAVA_TIME_CLASSES = _declare(
    "java_time_classes",
    SINCE_3,
    "Times are java.time's: a T may stand before the time, a date alone has the hour 0, year() refuses a number, and"
    " an hour that repeats is taken as its first pass. In the other Hives they are java.sql's.",
)
STRICT_DATES = _declare(
    "strict_dates",
    ONLY_4,
    "A date that does not exist, such as '2023-02-30', is NULL. In the other Hives it runs on into the next month.",
)
TIME_ALONE_IS_TODAY = _declare(
    "time_alone_is_today",
    ONLY_4,
    "Text such as '12:30:45', read as a TIMESTAMP, is that time today. In the other Hives it is NULL.",
)
BARE_NULL_IS_NO_TIME = _declare(
    "bare_null_is_no_time", ONLY_3, "hour, minute, second and add_months refuse a bare NULL. The other Hives give NULL."
)
STRICT_DATE_PATTERNS = _declare(
    "strict_date_patterns",
    ONLY_4,
    "Date patterns are DateTimeFormatter's, unless hive.datetime.formatter is SIMPLE: text must fit exactly, u is the"
    " year, and yy counts from 2000. In the other Hives they are SimpleDateFormat's, which is lenient, and u is the"
    " weekday.",
)
STRICT_TIMESTAMP_CONVERSION = _declare(
    "strict_timestamp_conversion",
    ONLY_4,
    "Casts between numbers and dates or timestamps are refused. In the other Hives a timestamp counts seconds from "
    "1970, and a DATE cast to a number is NULL.",
    setting="hive.strict.timestamp.conversion",
)
CHECKED_TIME_ARGUMENTS = _declare(
    "checked_time_arguments",
    ONLY_4,
    "from_unixtime takes only an INT or a BIGINT, and datediff and CAST AS DATE refuse a number with Error 10016. In"
    " the other Hives from_unixtime takes a bare NULL too, and the error is 10014.",
)
DATE_PLUS_INTEGER = _declare(
    "date_plus_integer",
    ONLY_4,
    "An INT can be added to a DATE or taken from it, as so many days. In the other Hives that needs date_add or"
    " date_sub.",
)
CAST_FORMAT = _declare(
    "cast_format",
    ONLY_4,
    "CAST(... AS DATE FORMAT 'DD/MM/YYYY') reads and writes times by SQL's patterns. In the other Hives that needs"
    " unix_timestamp or date_format.",
)
LOCAL_TIME_ZONE_TYPE = _declare(
    "local_time_zone_type",
    SINCE_3,
    "TIMESTAMP WITH LOCAL TIME ZONE holds an instant, and shows it in hive.local.time.zone. Hive 2.3 has no such type.",
)
DESCRIBE_NAMES_ZONE = _declare(
    "describe_names_zone",
    ONLY_3,
    "DESCRIBE writes the local zone after TIMESTAMP WITH LOCAL TIME ZONE. Hive 4 writes the type alone.",
)
ADD_MONTHS_PATTERN = _declare(
    "add_months_pattern",
    SINCE_3,
    "add_months takes a pattern for its result as a third argument. In the other Hives it takes two arguments.",
)


# Functions

FUNCTIONS_OF_HIVE_3 = _declare(
    "functions_of_hive_3",
    SINCE_3,
    "There are new functions, such as width_bucket and murmur_hash, and one that this Hive lacks is an error."
    " The default 2.3 runs every function that is built here, with a notice if Hive 2.3 lacks it.",
)
FUNCTIONS_OF_HIVE_4 = _declare(
    "functions_of_hive_4",
    ONLY_4,
    "There are new functions, such as array_distinct, array_join, typeof and json_read, and trim, ltrim and rtrim"
    " take the characters to remove. The earlier Hives lack these.",
)
CONCAT_CAPITALIZES_BOOLEANS = _declare(
    "concat_capitalizes_booleans",
    SINCE_3,
    "concat writes a BOOLEAN as TRUE or FALSE, as CAST does. In 2.3 it writes true or false.",
)
ARC_OUTSIDE_DOMAIN_IS_NULL = _declare(
    "arc_outside_domain_is_null", SINCE_3, "asin and acos of a number outside -1 to 1 are NULL. In 2.3 they are NaN."
)
SAMPLE_OF_ONE_HAS_NO_VARIANCE = _declare(
    "sample_of_one_has_no_variance", SINCE_3, "var_samp and stddev_samp of a single value are NULL. In 2.3 they are 0."
)
MASK_HASH_IS_SHA_256 = _declare(
    "mask_hash_is_sha_256", SINCE_3, "mask_hash gives the 64 digits of SHA-256. In 2.3 it gives the 32 digits of MD5."
)
CONSTANT_MAPS_KEEP_ORDER = _declare(
    "constant_maps_keep_order",
    SINCE_3,
    "A constant map keeps its keys in the order written. In 2.3 it has the order of their hashes, if it comes from"
    " str_to_map, is inside another value, or passes through a UNION.",
)
LIKE_WILDCARDS_MATCH_LINE_BREAKS = _declare(
    "like_wildcards_match_line_breaks",
    ONLY_4,
    "The % and _ of LIKE match a line break. In the other Hives only a % at the start or the end of plain text does.",
)
ROUND_TAKES_VARYING_PLACES = _declare(
    "round_takes_varying_places",
    SINCE_3,
    "round and bround take their places from a column, unless the number is a DECIMAL. 2.3 needs a constant.",
)
TRUNC_NARROWS_CONSTANTS = _declare(
    "trunc_narrows_constants",
    ONLY_2,
    "trunc of a constant DECIMAL has just the digits of its result. In 3.1 it is a DECIMAL(38,18).",
)
TRUNC_GIVES_PLACES_ASKED = _declare(
    "trunc_gives_places_asked",
    ONLY_4,
    "trunc of a DECIMAL has as many places as were asked for. In the other Hives that of a column has 18.",
)
MASK_YEARS_COUNT_FROM_ZERO = _declare(
    "mask_years_count_from_zero",
    SINCE_3,
    "The year that mask gives a date is the year itself, by default 0. In 2.3 it counts from 1900.",
)
MASK_HIDES_ZERO = _declare(
    "mask_hides_zero", ONLY_4, "mask of the integer 0 is 1, like that of any one digit. In the other Hives it stays 0."
)
FUNCTIONS_TAKE_MORE_TYPES = _declare(
    "functions_take_more_types",
    ONLY_4,
    "substr takes a BIGINT position, trim takes a bare NULL, and nvl takes any number of values. In the other Hives"
    " these are refused.",
)

# Tables and files

SKIPPED_LINES_ALLOW_SPLITS = _declare(
    "skipped_lines_allow_splits",
    ONLY_4,
    "Several mappers can share a text file that has a header or a footer. The other Hives cut no file with a "
    "footer, and one with a header only under the combining input format.",
)
WAVES_ARE_ROUNDED_DOWN = _declare(
    "waves_are_rounded_down",
    ONLY_4,
    "On Tez, files are cut for a whole number of waves of tasks: 1.7 counts as 1. Hive 3.1 may make more splits.",
)
CONSTANT_UNIONS_ARE_ONE_TABLE = _declare(
    "constant_unions_are_one_table",
    ONLY_4,
    "One mapper gives a UNION ALL of SELECTs that have no FROM. On Hive 3.1's Tez each has its own.",
)
MURMUR_HASH = _declare(
    "murmur_hash",
    SINCE_3,
    "Murmur3 picks the bucket in a new table, and the reducer for DISTRIBUTE BY. Hive 2.3 uses Java's hashCode, "
    "which puts an INT in bucket `id mod n`.",
)
BUCKETS_FILLED_BY_OLD_HASH = _declare(
    "buckets_filled_by_old_hash",
    ONLY_3,
    "By a bug that is not copied here, LOAD and some MapReduce INSERTs fill buckets by the hash of Hive 2.3, "
    "while TABLESAMPLE uses Murmur3. The others use one hash for both.",
)
PLAIN_TABLES_ARE_EXTERNAL = _declare(
    "plain_tables_are_external",
    ONLY_4,
    "A plain CREATE TABLE makes an external table with external.table.purge, so DROP still removes its files, and"
    " only transactional tables are managed. In the other Hives it makes a managed table.",
)
PURGE_IS_IGNORED = _declare(
    "purge_is_ignored",
    ONLY_3,
    "DROP keeps an external table's files even with external.table.purge. Hive 4 removes them, and so does this "
    "kernel as 2.3.",
)
SKIP_TRASH = _declare(
    "skip_trash",
    ONLY_4,
    "A table's skip.trash keeps its files out of the trash. In the other Hives only auto.purge does.",
)
DATABASES_GO_TO_TRASH = _declare(
    "databases_go_to_trash",
    ONLY_4,
    "DROP DATABASE puts every table's files in the trash. In the other Hives it destroys those with auto.purge.",
)
TRUNCATE_EXTERNAL = _declare(
    "truncate_external",
    ONLY_4,
    "TRUNCATE empties an external table that has external.table.purge, and with FORCE any other. In the other Hives"
    " it is only for managed tables.",
)
MANAGED_KEYWORDS = _declare(
    "managed_keywords",
    ONLY_4,
    "There are CREATE MANAGED TABLE, CREATE TRANSACTIONAL TABLE and a database's MANAGEDLOCATION. In the other Hives"
    " a table is made transactional by TBLPROPERTIES ('transactional'='true').",
)
EXTERNAL_AND_PARTITIONED_CTAS = _declare(
    "external_and_partitioned_ctas",
    ONLY_4,
    "CREATE TABLE AS SELECT can make an external table, or one PARTITIONED BY some of the query's columns. In the"
    " other Hives the table is created first, and filled with INSERT.",
)
PARTITIONED_TEMPORARY_TABLES = _declare(
    "partitioned_temporary_tables", ONLY_4, "A temporary table can have partitions. In the other Hives it cannot."
)
JSONFILE = _declare(
    "jsonfile",
    ONLY_4,
    "There is STORED AS JSONFILE. In the other Hives write ROW FORMAT SERDE 'org.apache.hive.hcatalog.data.JsonSerDe'.",
)
MULTI_DELIMIT_IS_BUILT_IN = _declare(
    "multi_delimit_is_built_in",
    ONLY_4,
    "MultiDelimitSerDe is in the package org.apache.hadoop.hive.serde2. In the other Hives it is in"
    " org.apache.hadoop.hive.contrib.serde2.",
)
COLLECTION_DELIM_PROPERTY = _declare(
    "collection_delim_property",
    SINCE_3,
    "COLLECTION ITEMS TERMINATED BY is kept in the property collection.delim. Hive 2.3 spells it colelction.delim.",
)
UNPADDED_BASE64 = _declare(
    "unpadded_base64", ONLY_4, "A BINARY is written to a text file as Base64 without the final = that the others add."
)
DECIMAL_FIELDS_ARE_TRIMMED = _declare(
    "decimal_fields_are_trimmed",
    ONLY_4,
    "A DECIMAL in a text file may have spaces around it. In the other Hives such a value is NULL.",
)
PARTITION_CLAUSE_IS_OPTIONAL = _declare(
    "partition_clause_is_optional",
    SINCE_3,
    "Without PARTITION, INSERT and LOAD take each row's partition from its last columns. Hive 2.3 refuses them.",
)
LOAD_FILLS_BUCKETS = _declare(
    "load_fills_buckets",
    SINCE_3,
    "LOAD into a bucketed table reads the rows and puts each in its bucket. Hive 2.3 refuses it, or with "
    "hive.strict.checks.bucketing=false takes the files as they are.",
)
SIZE_SAMPLES_ARE_REFUSED = _declare(
    "size_samples_are_refused",
    ONLY_4,
    "TABLESAMPLE by PERCENT or by bytes is refused on Tez, the default engine. In the other Hives it reads whole"
    " blocks.",
)
STRING_COLUMNS_STAY_TEXT = _declare(
    "string_columns_stay_text",
    ONLY_4,
    "ALTER TABLE does not turn a STRING column into a number unasked. In the other Hives it may become a DOUBLE.",
)
INDEXES = _declare(
    "indexes", ONLY_2, "There are indexes. Hive 3 removed them: ORC and Parquet keep their own inside each file."
)
COLUMN_CONSTRAINTS = _declare(
    "column_constraints",
    SINCE_3,
    "There are NOT NULL, CHECK, UNIQUE and DEFAULT, with Hive's limits on them. Hive 2.3 has only primary and "
    "foreign keys.",
)
DEFAULT_TAKES_ANY_CALL = _declare(
    "default_takes_any_call",
    ONLY_4,
    "A DEFAULT can call any function. Hive 3.1 takes a literal, current_date, current_timestamp, current_user() and"
    " casts of those.",
)
SHOW_CREATE_ADDS_CONSTRAINTS = _declare(
    "show_create_adds_constraints",
    ONLY_4,
    "SHOW CREATE TABLE ends with an ALTER TABLE for each constraint with RELY, which ENABLE implies. Hive 3.1"
    " leaves constraints out.",
)
CONSTRAINT_NAMES_ARE_SHARED = _declare(
    "constraint_names_are_shared",
    ONLY_3,
    "Two tables cannot have constraints of the same name. In Hive 4, and here as 2.3, they can.",
)
TRUNCATE_WITHOUT_TABLE = _declare(
    "truncate_without_table", ONLY_4, "TRUNCATE t is short for TRUNCATE TABLE t. The other Hives need the word TABLE."
)
PUNCTUATION_IN_TABLE_NAMES = _declare(
    "punctuation_in_table_names",
    ONLY_4,
    "A table's name in backticks can hold spaces and punctuation, as in `my-table`, and a database's can hold a -."
    " The other Hives take letters, digits and _.",
)
ANALYZE_TAKES_ALL_PARTITIONS = _declare(
    "analyze_takes_all_partitions",
    SINCE_3,
    "ANALYZE TABLE without PARTITION covers every partition. Hive 2.3 needs the clause, unless it is FOR COLUMNS.",
)
NEW_TABLES_HAVE_COLUMN_STATISTICS = _declare(
    "new_tables_have_column_statistics",
    SINCE_3,
    "The columns of an empty table count as analyzed, so INSERT keeps their statistics up to date. In Hive 2.3 they"
    " need ANALYZE.",
)
STATISTICS_OF_DATES_AND_CTAS = _declare(
    "statistics_of_dates_and_ctas",
    ONLY_4,
    "Columns' statistics are also gathered by CREATE TABLE AS SELECT, and for a table with a DATE column. The other"
    " Hives need ANALYZE there.",
)
TRANSACTIONS_WITHOUT_BUCKETS = _declare(
    "transactions_without_buckets",
    SINCE_3,
    "A transactional table needs no buckets, and an insert-only one may have any format. Hive 2.3 wants bucketed ORC.",
)
TRANSACTION_MANAGER_IS_NEEDED = _declare(
    "transaction_manager_is_needed",
    SINCE_3,
    "A transactional table is made, read and written only with hive.txn.manager set to DbTxnManager. As 2.3, this "
    "kernel does not ask for that.",
)
DIRECT_INSERT = _declare(
    "direct_insert",
    ONLY_4,
    "A write to a transactional table names its file after the task's attempt too, as in bucket_00000_0. Hive 3.1 "
    "names it bucket_00000.",
)
UPDATE_IS_TWO_STATEMENTS = _declare(
    "update_is_two_statements",
    ONLY_4,
    "An UPDATE's delete_delta and delta folders have two statement ids, and MERGE numbers all its deletes first. "
    "Hive 3.1 gives them one, and numbers a MERGE's clauses in the order DELETE, INSERT, UPDATE.",
)
TRUNCATE_WRITES_A_BASE = _declare(
    "truncate_writes_a_base",
    ONLY_4,
    "TRUNCATE of a transactional table takes a write id, and leaves an empty base folder. Hive 3.1 only empties it.",
)
COMPACTIONS_IN_DETAIL = _declare(
    "compactions_in_detail",
    ONLY_4,
    "SHOW COMPACTIONS has twenty columns, with the newest first, and one with nothing to do is refused. Hive 3.1 "
    "has ten, with the oldest first.",
)
MERGE_INSERTS_NAMED_COLUMNS = _declare(
    "merge_inserts_named_columns",
    ONLY_4,
    "MERGE can name the columns that it inserts. In the other Hives it gives a value for every column.",
)
MATERIALIZED_VIEW_RULES = _declare(
    "materialized_view_rules",
    SINCE_3,
    "A materialized view needs DISABLE REWRITE unless all its tables are transactional, no view may read one, "
    "and its tables cannot be dropped. As 2.3, this kernel has none of these rules.",
)


# Statements and their output

SHOW_USES_LIKE_PATTERNS = _declare(
    "show_uses_like_patterns",
    ONLY_4,
    "In the patterns of SHOW TABLES, VIEWS, DATABASES and FUNCTIONS, % is any text and _ is any character, as in"
    " LIKE. In the other Hives * is any text, and | separates patterns.",
)
SHOW_COLUMNS_IS_SORTED = _declare(
    "show_columns_is_sorted", ONLY_3, "SHOW COLUMNS sorts the names. In the other Hives they are in the table's order."
)
SHOW_COLUMNS_PATTERN = _declare(
    "show_columns_pattern", SINCE_3, "SHOW COLUMNS takes a pattern. In Hive 2.3 it always lists them all."
)
SHOW_FILTERS_AND_SORTS = _declare(
    "show_filters_and_sorts",
    ONLY_4,
    "SHOW PARTITIONS takes WHERE, ORDER BY and LIMIT, and there are SHOW SORTED COLUMNS, SHOW EXTENDED TABLES and "
    "SHOW TABLES WHERE table_type = '...'. The others have none of these.",
)
SHOW_NAMES_THE_PROPERTY = _declare(
    "show_names_the_property",
    ONLY_4,
    "SHOW TBLPROPERTIES t ('key') gives the key and its value. In the other Hives it gives the value alone.",
)
SHOW_FUNCTIONS_NEEDS_LIKE = _declare(
    "show_functions_needs_like",
    ONLY_4,
    "SHOW FUNCTIONS takes a pattern only after LIKE. In the other Hives one without LIKE is a regular expression.",
)
NEWER_DESCRIBE_LAYOUT = _declare(
    "newer_describe_layout",
    SINCE_3,
    "DESCRIBE has no empty line under a heading, names the owner's type, and lists a column's statistics one below "
    "the other. Hive 2.3 lists them side by side.",
)
MATERIALIZED_VIEWS_HAVE_COLUMNS = _declare(
    "materialized_views_have_columns",
    ONLY_4,
    "SHOW MATERIALIZED VIEWS says whether each one may answer queries, and for how long. The others give only names.",
)
VIEW_TEXT_NAMES_APART = _declare(
    "view_text_names_apart",
    ONLY_4,
    "The text of a view quotes its database and its name apart, and a column list's subquery has the name alone. The"
    " other Hives write `db.v` in both places.",
)
DESCRIBE_LAYOUT_OF_4 = _declare(
    "describe_layout_of_4",
    ONLY_4,
    "DESCRIBE shows a database's managed location, heads a view's text Original Query, and gives a column's "
    "statistics in two columns. The others do not.",
)
MSCK_DROPS_PARTITIONS = _declare(
    "msck_drops_partitions", SINCE_3, "MSCK REPAIR can DROP or SYNC PARTITIONS. In Hive 2.3 it only adds them."
)
ALTER_OWNER_AND_LOCATION = _declare(
    "alter_owner_and_location",
    SINCE_3,
    "ALTER can set a table's owner and a database's location. In Hive 2.3 it cannot.",
)
DDL_RETURN_CODES = _declare(
    "ddl_return_codes",
    ONLY_4,
    "A definition that fails while it runs has a return code of its own, such as 40000. In the other Hives the code"
    " is 1.",
)
