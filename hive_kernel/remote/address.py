"""Beeline's URLs: jdbc:hive2://host:port/database;option=value?setting=value#variable=value."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from hive_kernel.core.errors import HiveError, UnsupportedError, did_you_mean

DEFAULT_PORT = 10000
PASSWORD_VARIABLE = "HIVE_KERNEL_PASSWORD"
PASSWORD_HINT = f"Name only the user. The password is asked for, or read from {PASSWORD_VARIABLE}."

_URL = re.compile(
    r"(?:jdbc:)?(?:hive2|kyuubi)://(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?"
    r"(?:/(?P<database>\w*))?(?:;(?P<options>[^?#\s]*))?(?:\?(?P<settings>[^#\s]*))?(?:#(?P<variables>\S*))?",
    re.IGNORECASE | re.ASCII,
)
_SECRET = re.compile(r"(?:password|pwd|secret|token|jwt)=|://[^/;]*@", re.IGNORECASE)
# Each option's choices, with the default first; or none, where it takes any text.
_OPTIONS = {
    "user": (),
    "auth": ("none", "ldap", "plain", "nosasl"),
    "principal": (),
    "ssl": ("false", "true"),
    "sslcacert": (),
    "sslverify": ("true", "false"),
    "transportmode": ("binary", "http"),
    "httppath": (),
}
# Before Hive 0.14 these options were written among the settings, and Hive's driver still takes them there.
_OLD_OPTIONS = {"hive.server2.transport.mode": "transportmode", "hive.server2.thrift.http.path": "httppath"}
_JAVA_OPTIONS = {
    "ssltruststore": "Export its certificate with keytool -exportcert -rfc, and name that in sslCaCert=.",
    "servicediscoverymode": "Name one of the servers that ZooKeeper lists.",
    "zookeepernamespace": "Name one of the servers that ZooKeeper lists.",
}


@dataclass(frozen=True, kw_only=True)
class Address:
    """Where a server is and how to speak to it. It never holds a password."""

    host: str
    port: int = DEFAULT_PORT
    database: str = "default"
    user: str | None = None
    mechanism: str = "PLAIN"  # or NOSASL, or GSSAPI
    principal: str = ""
    encrypted: bool = False
    verified: bool = True
    authority_file: str | None = None
    http_path: str | None = None  # None for Thrift over a bare socket
    settings: Mapping[str, str] = field(default_factory=dict, repr=False)
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_url(url: str) -> Address:
    """An error never quotes the URL, in case it has a secret in a place that nobody foresaw."""
    if _SECRET.search(url):
        raise HiveError("The URL holds a password, which would be saved with it", hint=PASSWORD_HINT)
    if "servicediscoverymode" in url.lower():
        raise _java_option("servicediscoverymode")
    if not (parts := _URL.fullmatch(url)) or not 0 < int(parts["port"] or DEFAULT_PORT) < 2**16:
        hint = "One looks like jdbc:hive2://host:10000/database;ssl=true"
        raise HiveError("That is not the URL of a HiveServer2", hint=hint)
    settings = _pairs(parts["settings"])
    old = {option: settings.pop(name) for name, option in _OLD_OPTIONS.items() if name in settings}
    options = _checked(old | {name.lower(): value for name, value in _pairs(parts["options"]).items()})
    is_http = options["transportmode"] == "http"
    # HTTP has no SASL to turn off, and the server demands a user's name in any case.
    plain = "NOSASL" if options["auth"] == "nosasl" and not is_http else "PLAIN"
    return Address(
        host=parts["host"].strip("[]"),
        port=int(parts["port"] or DEFAULT_PORT),
        database=(parts["database"] or "default").lower(),
        user=options.get("user"),
        mechanism="GSSAPI" if "principal" in options else plain,
        principal=options.get("principal", ""),
        encrypted=options["ssl"] == "true",
        verified=options["sslverify"] == "true",
        authority_file=options.get("sslcacert"),
        http_path=options.get("httppath", "cliservice") if is_http else None,
        settings=settings,
        variables=_pairs(parts["variables"]),
    )


def _pairs(text: str | None) -> dict[str, str]:
    pairs = [item.partition("=") for item in (text or "").split(";") if item]
    if not all(name and equals for name, equals, _ in pairs):
        hint = "To follow !connect with a statement, put that on the next line."
        raise HiveError("Each part of a URL after a semicolon is name=value", hint=hint)
    return {name: value for name, _, value in pairs}


def _checked(given: Mapping[str, str]) -> dict[str, str]:
    """The options with their defaults. None is ignored, since it may be what asks for encryption."""
    options = {name: choices[0] for name, choices in _OPTIONS.items() if choices}
    for name, value in given.items():
        if name in _JAVA_OPTIONS:
            raise _java_option(name)
        if name not in _OPTIONS:
            hint = did_you_mean(name, _OPTIONS) or f"The options are {', '.join(_OPTIONS)}."
            raise UnsupportedError(f"The URL's option {name} is not supported", hint=hint)
        options[name] = value.lower() if _OPTIONS[name] else value
        if _OPTIONS[name] and options[name] not in _OPTIONS[name]:
            raise HiveError(f"The URL's option {name} takes {' or '.join(_OPTIONS[name])}")
    if options["ssl"] == "false" and given.keys() & {"sslcacert", "sslverify"}:
        raise HiveError("The URL speaks of certificates, but does not ask for TLS", hint="Add ;ssl=true")
    if "httppath" in given and options["transportmode"] != "http":
        raise HiveError("The URL has an httpPath, but does not ask for HTTP", hint="Add ;transportMode=http")
    return options


def _java_option(name: str) -> UnsupportedError:
    return UnsupportedError(f"The URL's option {name} needs Java's own driver", hint=_JAVA_OPTIONS[name])
