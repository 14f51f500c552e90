"""Testing, extracting and replacing by Java's regular expressions."""

from __future__ import annotations

from hive_kernel.columns import java_regex
from hive_kernel.columns.column import Column
from hive_kernel.columns.java_regex import STRINGS
from hive_kernel.context import Context
from hive_kernel.datatypes import BOOLEAN, INT, STRING
from hive_kernel.functions.java_values import to_strings
from hive_kernel.functions.options import or_default, per_setting
from hive_kernel.functions.parameters import INTEGER, TEXT, TEXT_LIKE, method, takes
from hive_kernel.functions.patterns.traps import check_separator
from hive_kernel.functions.registry import scalar


@scalar(
    "rlike regexp",
    takes(TEXT, TEXT.checked_by(java_regex.group_count).spelled_if_constant(), returns=BOOLEAN),
    usage="text RLIKE pattern",
    example=(r"'room 12' RLIKE '\\d+$'", "true"),
)
def rlike(text: Column, pattern: Column) -> Column:
    """Whether a Java regular expression is found anywhere in `text`. The empty pattern is found nowhere."""

    def search(values: Column, expression: str) -> Column:
        return java_regex.matches(values, expression or r"[^\s\S]")

    return per_setting(search, BOOLEAN, text, to_strings(pattern))


@scalar(
    "regexp_extract",
    method(TEXT_LIKE, TEXT_LIKE, INTEGER, least=2),
    example=(r"regexp_extract('id=42', '(\\w+)=(\\d+)', 2)", "42"),
)
def regexp_extract(text: Column, pattern: Column, group: Column | None = None) -> Column:
    """A group of the first match (by default group 1; 0 is the whole match), or '' if nothing matches."""
    return per_setting(java_regex.extract, STRING, text, pattern, or_default(group, INT, 1, text))


@scalar(
    "regexp_extract_all",
    method(TEXT_LIKE, TEXT_LIKE, INTEGER, returns=STRINGS, least=2),
    example=(r"regexp_extract_all('a1b22', '\\d+', 0)", '["1","22"]'),
)
def regexp_extract_all(text: Column, pattern: Column, group: Column | None = None) -> Column:
    """An array of one group (by default group 1; 0 is the whole match) of every match."""
    return per_setting(java_regex.extract_all, STRINGS, text, pattern, or_default(group, INT, 1, text))


@scalar(
    "regexp_replace",
    method(TEXT_LIKE, TEXT_LIKE, TEXT_LIKE),
    grows=True,
    example=(r"regexp_replace('ann lee', '(\\w+) (\\w+)', '$2, $1')", "lee, ann"),
)
def regexp_replace(text: Column, pattern: Column, replacement: Column, *, context: Context) -> Column:
    """`text` with every match replaced. In the replacement `$1` stands for the first group."""
    replaced = per_setting(java_regex.replace, STRING, text, pattern, replacement)
    # Replacing '^' or '$' adds a prefix or a suffix, and replacing '.' with '*' hides a value.
    if pattern.is_constant and pattern.value not in ("^", "$") and replacement.slice(0, 1).to_list() != ["*"]:
        check_separator(pattern, context)
    return replaced
