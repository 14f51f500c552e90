"""The properties of the JSON SerDes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from hive_kernel.storage.formats.dialect import timestamp_formats
from hive_kernel.storage.formats.failures import refused
from hive_kernel.storage.formats.serdes.properties import BINARY_FORMAT, MAPPING
from hive_kernel.storage.formats.storage import is_true


@dataclass(frozen=True)
class Options:
    timestamp_formats: tuple[str, ...]
    uses_base64: bool
    ignores_malformed: bool = False
    ignores_case: bool = True
    has_dots_in_keys: bool = False
    mappings: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def of_hive(properties: Mapping[str, str]) -> Options:
        # A new table with a BINARY column is given the property. One without it holds plain text.
        binary_format = properties.get(BINARY_FORMAT, "rawstring").lower()
        if binary_format not in ("base64", "rawstring"):
            raise refused(f"{BINARY_FORMAT} is base64 or rawstring, not {binary_format}")
        return Options(timestamp_formats(properties), uses_base64=binary_format == "base64")

    @staticmethod
    def of_openx(properties: Mapping[str, str]) -> Options:
        return replace(
            Options.of_hive(properties),
            ignores_malformed=is_true(properties, "ignore.malformed.json"),
            ignores_case="case.insensitive" not in properties or is_true(properties, "case.insensitive"),
            has_dots_in_keys=is_true(properties, "dots.in.keys"),
            mappings={name.removeprefix(MAPPING): key for name, key in properties.items() if name.startswith(MAPPING)},
        )

    def key(self, name: str) -> str:
        """The key of a column, or of a struct's field at any depth."""
        key = self.mappings.get(name.lower(), name.lower())
        return key.lower() if self.ignores_case else key
