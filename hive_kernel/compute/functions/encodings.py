"""Functions between text and bytes: character sets, base 64, digests and ciphers."""

from __future__ import annotations

import binascii
import codecs
import hashlib
import re
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.buffers import Bytes
from hive_kernel.compute.columns.byte_bitmap import ByteBitmap
from hive_kernel.compute.columns.column import Column, Constant, Numbers, known
from hive_kernel.compute.columns.combining import patch_rows
from hive_kernel.compute.columns.mapping import map_values, per_option
from hive_kernel.compute.columns.nested import owners, runs
from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.compute.columns.text_bytes import TextBytes, text_of
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import BYTES, INTEGER, TEXT, TEXT_LIKE, method, takes
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, BINARY, STRING, DataType
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.notices import Notice

_NOT_BASE_64 = re.compile(r"(?s)=.*|[^A-Za-z0-9+/=]")

_NOT_CHARSETS = ("idna", "punycode", "raw-unicode-escape", "unicode-escape", "utf-7")

_AES_BLOCK_BYTES = 16
_AES_KEY_SIZES = (16, 24, 32)

_MESSAGE = TEXT_LIKE.or_binary()
_SHA_2 = {1: "sha1", 0: "sha256", 224: "sha224", 256: "sha256", 384: "sha384", 512: "sha512"}


def as_bytes(column: Column) -> Column:
    """A STRING or BINARY column as BINARY."""
    if isinstance(column, Constant):
        return Constant(as_bytes(column.single), len(column))
    return column if column.type == BINARY else Column(BINARY, column.array.view(BINARY.arrow))


def _append_padding(data: Column, endings: Sequence[bytes], choices: Indices) -> Column:
    """Each value with the ending that its row chooses."""
    chosen, nothing = Column.of(BINARY, endings).take(choices), pa.scalar(b"", BINARY.arrow)
    return Column(BINARY, pc.binary_join_element_wise(data.array, chosen.array, nothing))


@scalar("base64", method(BYTES.or_null()), example=("base64(cast('Hive' AS BINARY))", "SGl2ZQ=="))
def to_base64(data: Column) -> Column:
    """Bytes as base 64 text."""
    # With each value padded to whole groups of three bytes, one call encodes them all.
    missing = -np.diff(TextBytes(data).offsets) % 3
    filled = TextBytes(_append_padding(data, [b"", b"\0", b"\0\0"], missing))
    digits = np.frombuffer(bytearray(binascii.b2a_base64(filled.data.data, newline=False)), np.uint8)
    offsets = filled.offsets // 3 * 4
    missing *= offsets[1:] > offsets[:-1]
    digits[runs(offsets[1:] - missing, missing)] = ord("=")
    return text_of(STRING, digits, offsets, filled.valid)


@scalar("unbase64", method(TEXT_LIKE, returns=BINARY), example=("unbase64('SGl2ZQ==')", "Hive"))
def from_base64(text: Column) -> Column:
    """The bytes that base 64 text stands for. Characters that have no place in it are skipped."""
    given = TextBytes(text)
    missing = _padding(given)
    non_digits = ByteBitmap(given.data, _is_not_base64_digit).count_before(given.offsets)
    regular = (np.diff(given.offsets) % 4 == 0) & (np.diff(non_digits) == missing) & known(text)
    source = given if regular.all() else TextBytes(given.cut(given.starts, given.ends, regular))
    data = np.frombuffer(binascii.a2b_base64(source.data.tobytes().replace(b"=", b"A")), np.uint8)
    groups = TextBytes(text_of(BINARY, data, source.offsets // 4 * 3, None))
    result = groups.cut(groups.starts, groups.ends - missing * regular, regular)
    return patch_rows(result, ~regular, lambda rest: map_values(_from_irregular_base64, BINARY, rest), text)


def _padding(text: TextBytes) -> Indices:
    """How many of each row's last two bytes are its closing `=` signs."""
    if not len(text.data):
        return np.zeros(len(text.ends), np.int64)
    last, second = ((text.data.take(text.ends - back, mode="clip") == ord("=")) for back in (1, 2))
    return np.where(last & (text.ends > text.starts), 1 + second, 0)


def _is_not_base64_digit(block: Bytes) -> Mask:
    is_letter, is_numeral = (block | 0x20) - ord("a") < 26, block - ord("/") < 11  # `/` comes just before `0`
    return np.asarray(~(is_letter | is_numeral | (block == ord("+"))))


def _from_irregular_base64(text: str) -> bytes:
    digits = _NOT_BASE_64.sub("", text.replace("-", "+").replace("_", "/"))
    return binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")


@lru_cache(32)
def _codec_of(charset: str) -> str:
    with suppress(LookupError, ValueError):
        " ".encode(charset)  # refuses the codecs that are not for text
        if (name := codecs.lookup(charset).name) not in _NOT_CHARSETS:
            return name
    raise ExecutionError(
        f"UnsupportedCharsetException {charset}", hint="Character sets have names such as UTF-8 and GBK."
    )


_CHARSET = TEXT.checked_by(_codec_of)


@scalar("encode", takes(TEXT, _CHARSET, returns=BINARY), example=("hex(encode('é', 'ISO-8859-1'))", "E9"))
def encode(text: Column, charset: Column) -> Column:
    """The bytes of `text` in a character set such as UTF-8, UTF-16, ISO-8859-1 or GBK."""

    def in_charset(values: Column, name: str, errors: str) -> Column:
        if _codec_of(name) == "utf-8":
            return as_bytes(values)
        return map_values(lambda value: encode_text(value, name, errors), BINARY, values)

    return _per_charset(in_charset, BINARY, text, charset)


@scalar("decode", takes(BYTES.or_null(), _CHARSET), example=("decode(unhex('E9'), 'ISO-8859-1')", "é"))
def decode(data: Column, charset: Column, *, context: Context) -> Column:
    """The text that bytes stand for in a character set."""

    def from_charset(values: Column, name: str, errors: str) -> Column:
        if _codec_of(name) == "utf-8":
            with suppress(pa.ArrowInvalid):
                return Column(STRING, values.array.cast(STRING.arrow))
        if errors == "replace":
            with suppress(ExecutionError):
                return from_charset(values, name, "strict")
            context.replaced_bytes.append(Notice(f"decode met bytes that are not {name}."))
        return map_values(lambda raw: decode_text(raw, name, errors), STRING, values)

    return _per_charset(from_charset, STRING, data, charset)


def _per_charset(convert: Callable[..., Column], returns: DataType, values: Column, charset: Column) -> Column:
    """Hive is strict only with a constant. With any other it replaces what cannot be converted."""
    errors = "strict" if charset.is_constant else "replace"
    return per_option(partial(convert, errors=errors), returns, values, charset)


def encode_text(text: str, charset: str, errors: str = "strict") -> bytes:
    codec = _codec_of(charset)
    try:
        if codec == "utf-16":  # Java writes big-endian on every machine
            return ("\ufeff" * bool(text) + text).encode("utf-16-be")
        return text.encode("utf-32-be" if codec == "utf-32" else codec, errors)
    except UnicodeError:
        raise ExecutionError(f"UnmappableCharacterException: {charset} cannot hold {text[:60]!r}") from None


def decode_text(data: bytes, charset: str, errors: str = "strict") -> str:
    codec = _codec_of(charset)
    if codec in ("utf-16", "utf-32") and not data.startswith((b"\xff\xfe", "\ufeff".encode(f"{codec}-be"))):
        codec += "-be"
    try:
        return data.decode(codec, errors)
    except UnicodeError:
        raise ExecutionError(f"MalformedInputException: the bytes {data[:30].hex()} are not {charset}") from None


@scalar(
    "aes_encrypt",
    takes(TEXT.or_binary(), TEXT.or_binary(), returns=BINARY),
    example=("length(aes_encrypt('tea', 'sixteen byte key'))", "16"),
)
def aes_encrypt(message: Column, key: Column) -> Column:
    """`message` encrypted with AES. NULL unless the key has 16, 24 or 32 bytes."""
    return per_option(_encrypt, BINARY, as_bytes(message), as_bytes(key))


@scalar(
    "aes_decrypt",
    takes(BYTES, TEXT.or_binary(), returns=BINARY),
    example=("aes_decrypt(aes_encrypt('tea', 'sixteen byte key'), 'sixteen byte key')", "tea"),
)
def aes_decrypt(secret: Column, key: Column) -> Column:
    """What `aes_encrypt` was given. NULL where the key is not the one that was used."""
    return per_option(_decrypt, BINARY, secret, as_bytes(key))


def _encrypt(messages: Column, key: bytes) -> Column:
    if len(key) not in _AES_KEY_SIZES:
        return Column.constant(BINARY, None, len(messages))
    paddings = [bytes([size]) * size for size in range(_AES_BLOCK_BYTES, 0, -1)]
    padded = TextBytes(_append_padding(messages, paddings, np.diff(TextBytes(messages).offsets) % _AES_BLOCK_BYTES))
    return text_of(BINARY, _apply_aes(padded.data, key, encrypt=True), padded.offsets, padded.valid)


def _decrypt(secrets: Column, key: bytes) -> Column:
    if len(key) not in _AES_KEY_SIZES:
        return Column.constant(BINARY, None, len(secrets))
    given = TextBytes(secrets)
    is_valid_row = ((given.ends - given.starts) % _AES_BLOCK_BYTES == 0) & (
        True if given.valid is None else given.valid
    )
    blocks = TextBytes(given.cut(given.starts, given.ends, is_valid_row))
    plain = TextBytes(text_of(BINARY, _apply_aes(blocks.data, key, encrypt=False), blocks.offsets, None))
    filled, padding = plain.starts < plain.ends, np.zeros(len(secrets), np.int64)
    padding[filled] = plain.data[plain.ends[filled] - 1]
    is_valid_row &= ~filled | ((padding >= 1) & (padding <= _AES_BLOCK_BYTES))
    padding *= is_valid_row
    rows = owners(padding)
    is_valid_row[rows[plain.data[runs(plain.ends - padding, padding)] != padding[rows]]] = False
    return plain.cut(plain.starts, plain.ends - padding, is_valid_row)


def _apply_aes(data: Numbers, key: bytes, encrypt: bool) -> Numbers:
    """AES as Hive uses it: ECB with PKCS #5 padding. Blocks are independent, so one call handles a whole column."""
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    cipher = Cipher(algorithms.AES(key), modes.ECB())
    return np.frombuffer((cipher.encryptor() if encrypt else cipher.decryptor()).update(data.data), np.uint8)


def digests(message: Column, algorithm: str) -> Column:
    """The digest of each value's bytes, in hexadecimal."""
    start = getattr(hashlib, algorithm)
    return map_values(lambda raw: start(raw).hexdigest(), STRING, as_bytes(message))


@scalar("md5", method(_MESSAGE), example=("md5('Hive')", "c05def664dae0985e5984993db2b69a0"))
def md5(message: Column) -> Column:
    """The MD5 digest, as 32 hexadecimal digits."""
    return digests(message, "md5")


@scalar("sha1 sha", method(_MESSAGE), example=("sha1('Hive')", "f116ccf7e3b9c7799c8dd97ffe97a64fc92a9dac"))
def sha1(message: Column) -> Column:
    """The SHA-1 digest, as 40 hexadecimal digits."""
    return digests(message, "sha1")


@scalar("sha2", takes(TEXT.or_binary(), INTEGER.constant()), example=("length(sha2('Hive', 256))", "64"))
def sha2(message: Column, bits: Column) -> Column:
    """The SHA-2 digest of 224, 256, 384 or 512 bits (0 means 256, 1 SHA-1) in hexadecimal, else NULL."""

    def of_size(messages: Column, size: int) -> Column:
        return digests(messages, _SHA_2[size]) if size in _SHA_2 else Column.constant(STRING, None, len(messages))

    return per_option(of_size, STRING, message, bits)


@scalar("crc32", method(_MESSAGE, returns=BIGINT), example=("crc32('Hive')", "2086606022"))
def crc32(message: Column) -> Column:
    """The CRC-32 checksum."""
    return map_values(zlib.crc32, BIGINT, as_bytes(message))
