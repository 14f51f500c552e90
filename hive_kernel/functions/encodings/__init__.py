"""Functions between text and bytes: character sets, base 64, digests and ciphers."""
