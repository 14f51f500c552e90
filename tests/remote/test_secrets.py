"""Passwords and certificates."""

import datetime
import ipaddress
import logging
import ssl
import traceback

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from jupyter_client.manager import run_kernel

from hive_kernel import HiveError
from hive_kernel.remote import ConnectionFailedError

PASSWORD = "correct horse"
HTTP = ";transportMode=http"
either_protocol = pytest.mark.parametrize(("protocol", "option"), [("sasl", ""), ("http", HTTP)])


def certified(path, address):
    """A server's TLS context. Its certificate, which it has signed itself, is written to `path`."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), datetime.timedelta(1)
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    path.write_bytes(builder.add_extension(names, False).sign(key, hashes.SHA256()).public_bytes(pem))
    key_file = path.with_suffix(".key")
    key_file.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path, key_file)
    return context


@either_protocol
def test_a_certificate_is_checked_before_a_password_is_sent(serve, session, tmp_path, protocol, option):
    server = serve(tls=certified(tmp_path / "own.pem", "127.0.0.1"), protocol=protocol)
    impostor = serve(tls=certified(tmp_path / "other.pem", "127.0.0.2"), protocol=protocol)
    for url in (f"{server.url};ssl=true", f"{impostor.url};ssl=true;sslCaCert=other.pem"):
        with pytest.raises(ConnectionFailedError, match=r"(?s)certificate verify failed.*sslCaCert"):
            session.connect(url + option, "ann", PASSWORD)
    assert not server.logins + impostor.logins
    assert not session.sql(f"!connect {server.url};ssl=true;sslCaCert=own.pem{option}").notices
    unchecked = session.sql(f"!connect {impostor.url};ssl=true;sslVerify=false{option}")
    assert "was not checked" in unchecked.notices[0].text


def test_tls_is_never_given_up_for_plain_text(serve, session, monkeypatch):
    monkeypatch.setattr("hive_kernel.remote.connection.TIMEOUT_SECONDS", 0.3)
    server = serve()
    with pytest.raises(ConnectionFailedError):
        session.connect(f"{server.url};ssl=true", "ann", PASSWORD)
    assert not server.logins


@either_protocol
def test_a_refused_password_is_in_no_error_and_no_log(serve, session, monkeypatch, caplog, protocol, option):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("HIVE_KERNEL_PASSWORD", PASSWORD)
    server = serve(password="other", protocol=protocol)
    with pytest.raises(ConnectionFailedError, match="refused the login") as refusal:
        session.sql(f"!connect {server.url}{option} ann")
    assert server.logins == [("ann", PASSWORD)]
    assert PASSWORD not in "".join(traceback.format_exception(refusal.value)) + caplog.text


def test_a_password_that_python_would_escape_is_hidden_too(serve, session):
    with pytest.raises(ConnectionFailedError) as refusal:
        session.connect(serve(password="other").url, "ann", "pässword\\")
    assert "ssword" not in refusal.value.message


def test_the_password_goes_only_with_a_named_user(serve, session, monkeypatch):
    monkeypatch.setenv("HIVE_KERNEL_PASSWORD", PASSWORD)
    server = serve()
    assert not session.sql(f"!connect {server.url}").notices
    assert "unencrypted" in session.sql(f"!connect {server.url};user=ann").notices[0].text
    assert [password for _, password in server.logins] == ["anonymous", PASSWORD]


@pytest.mark.parametrize("options", [f"{HTTP};auth=noSasl", "?hive.server2.transport.mode=http"])
def test_a_login_goes_with_every_http_request(serve, session, options):
    server = serve(protocol="http")
    with pytest.warns(UserWarning, match="unencrypted"):
        session.connect(server.url + options, "ann", PASSWORD)
    assert set(server.logins) == {("ann", PASSWORD)}


def test_a_password_in_the_statement_is_refused(serve, session):
    server = serve()
    with pytest.raises(HiveError, match="HIVE_KERNEL_PASSWORD") as refusal:
        session.sql(f"!connect {server.url} ann hunter2")
    assert "hunter2" not in str(refusal.value)
    assert not server.logins


def test_the_kernel_asks_in_a_hidden_field_and_interrupt_cancels(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    server, shown, asked = serve(password=PASSWORD), [], []
    with run_kernel(kernel_name="hive", cwd=tmp_path) as kernel:

        def type_password(request):
            asked.append(request["content"])
            kernel.input(PASSWORD)

        reply = kernel.execute_interactive(
            f"!connect {server.url} ann",
            output_hook=shown.append,
            stdin_hook=type_password,
            allow_stdin=True,
            timeout=120,
        )
        assert reply["content"]["status"] == "ok"
        server.is_busy = True
        server.polled.clear()
        kernel.execute("INSERT INTO t SELECT 1")
        assert server.polled.wait(60)
        kernel.parent.interrupt_kernel()
        assert "The server cancelled this" in "".join(kernel.get_shell_msg(timeout=60)["content"]["traceback"])
    assert server.cancelled.is_set()
    assert [request["password"] for request in asked] == [True]
    assert "Connected to Apache Hive 2.3.9" in str(shown)
    assert PASSWORD not in str(shown)
    assert not any(PASSWORD.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
