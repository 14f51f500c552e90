"""AES as Hive uses it: ECB with PKCS #5 padding. Blocks are independent, so one call does a whole column."""

from __future__ import annotations

import numpy as np

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.nested import owners, runs
from hive_kernel.columns.text_bytes import TextBytes, text_of
from hive_kernel.datatypes import BINARY
from hive_kernel.functions.encodings.octets import as_bytes, filled_out
from hive_kernel.functions.options import per_setting
from hive_kernel.functions.parameters import BYTES, TEXT, takes
from hive_kernel.functions.registry import scalar

_BLOCK = 16
_KEY_SIZES = (16, 24, 32)


@scalar(
    "aes_encrypt",
    takes(TEXT.or_binary(), TEXT.or_binary(), returns=BINARY),
    example=("length(aes_encrypt('tea', 'sixteen byte key'))", "16"),
)
def aes_encrypt(message: Column, key: Column) -> Column:
    """`message` encrypted with AES. NULL unless the key has 16, 24 or 32 bytes."""
    return per_setting(_encrypted, BINARY, as_bytes(message), as_bytes(key))


@scalar(
    "aes_decrypt",
    takes(BYTES, TEXT.or_binary(), returns=BINARY),
    example=("aes_decrypt(aes_encrypt('tea', 'sixteen byte key'), 'sixteen byte key')", "tea"),
)
def aes_decrypt(secret: Column, key: Column) -> Column:
    """What `aes_encrypt` was given. NULL where the key is not the one that was used."""
    return per_setting(_decrypted, BINARY, secret, as_bytes(key))


def _encrypted(messages: Column, key: bytes) -> Column:
    if len(key) not in _KEY_SIZES:
        return Column.constant(BINARY, None, len(messages))
    paddings = [bytes([size]) * size for size in range(_BLOCK, 0, -1)]
    padded = TextBytes(filled_out(messages, paddings, np.diff(TextBytes(messages).offsets) % _BLOCK))
    return text_of(BINARY, _through_aes(padded.data, key, encrypt=True), padded.offsets, padded.valid)


def _decrypted(secrets: Column, key: bytes) -> Column:
    if len(key) not in _KEY_SIZES:
        return Column.constant(BINARY, None, len(secrets))
    given = TextBytes(secrets)
    sound = ((given.ends - given.starts) % _BLOCK == 0) & (True if given.valid is None else given.valid)
    blocks = TextBytes(given.cut(given.starts, given.ends, sound))
    plain = TextBytes(text_of(BINARY, _through_aes(blocks.data, key, encrypt=False), blocks.offsets, None))
    filled, padding = plain.starts < plain.ends, np.zeros(len(secrets), np.int64)
    padding[filled] = plain.data[plain.ends[filled] - 1]
    sound &= ~filled | ((padding >= 1) & (padding <= _BLOCK))
    padding *= sound
    rows = owners(padding)
    sound[rows[plain.data[runs(plain.ends - padding, padding)] != padding[rows]]] = False
    return plain.cut(plain.starts, plain.ends - padding, sound)


def _through_aes(data: Numbers, key: bytes, encrypt: bool) -> Numbers:
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    cipher = Cipher(algorithms.AES(key), modes.ECB())
    return np.frombuffer((cipher.encryptor() if encrypt else cipher.decryptor()).update(data.data), np.uint8)
