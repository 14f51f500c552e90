"""The classes whose static methods `reflect` can call."""

from __future__ import annotations

import hashlib
import re
import time
import uuid
from collections.abc import Mapping, Sequence
from functools import partial

from hive_kernel.functions.encodings.charsets import decoded, encoded
from hive_kernel.functions.encodings.digests import digests
from hive_kernel.functions.reflection.methods import Method, OnColumns, methods
from hive_kernel.functions.reflection.numbers import DOUBLE_CLASS, MATH_CLASS, integer_class

_UNSAFE_IN_A_URL = re.compile(r"[^A-Za-z0-9.*_ -]+")
_PERCENT_ESCAPES = re.compile(r"(?:%[0-9a-fA-F]{2})+|%")


def _url_encoded(text: str, charset: str = "UTF-8") -> str:
    def escaped(run: re.Match[str]) -> str:
        return "".join(f"%{byte:02X}" for byte in encoded(run[0], charset, "replace"))

    return _UNSAFE_IN_A_URL.sub(escaped, text).replace(" ", "+")


def _url_decoded(text: str, charset: str = "UTF-8") -> str:
    def unescaped(run: re.Match[str]) -> str:
        if run[0] == "%":
            raise ValueError(f"URLDecoder: Illegal hex characters in escape (%) pattern of {text[:60]!r}")
        return decoded(bytes.fromhex(run[0].replace("%", "")), charset, "replace")

    return _PERCENT_ESCAPES.sub(unescaped, text.replace("+", " "))


def _is_true(text: str) -> bool:
    return text.lower() == "true"


CLASSES: Mapping[str, Sequence[Method]] = {
    "java.lang.Math": MATH_CLASS,
    "java.lang.StrictMath": MATH_CLASS,
    "java.lang.Byte": integer_class("byte"),
    "java.lang.Short": integer_class("short"),
    "java.lang.Integer": integer_class("int"),
    "java.lang.Long": integer_class("long"),
    "java.lang.Double": DOUBLE_CLASS,
    "java.lang.Boolean": methods({"boolean parseBoolean(String)": _is_true, "boolean valueOf(String)": _is_true}),
    "java.lang.System": methods(
        {"long currentTimeMillis()": lambda: time.time_ns() // 10**6, "long nanoTime()": time.monotonic_ns}
    ),
    "java.util.UUID": methods(
        {
            "String randomUUID()": lambda: str(uuid.uuid4()),
            "String nameUUIDFromBytes(byte[])": lambda name: str(uuid.UUID(hashlib.md5(name).hexdigest(), version=3)),
        }
    ),
    "java.net.URLEncoder": methods(
        dict.fromkeys(["String encode(String)", "String encode(String, String)"], _url_encoded)
    ),
    "java.net.URLDecoder": methods(
        dict.fromkeys(["String decode(String)", "String decode(String, String)"], _url_decoded)
    ),
    "org.apache.commons.codec.digest.DigestUtils": methods(
        {
            f"String {algorithm}Hex({message})": OnColumns(partial(digests, algorithm=algorithm))
            for algorithm in ("md5", "sha1", "sha256", "sha384", "sha512")
            for message in ("String", "byte[]")
        }
    ),
}
