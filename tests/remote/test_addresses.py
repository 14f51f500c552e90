import pytest

from hive_kernel import HiveError
from hive_kernel.remote.address import Address, parse_url
from hive_kernel.sql.script import split_script


def test_a_bare_url_has_hives_defaults():
    assert parse_url("jdbc:hive2://example.invalid") == Address(host="example.invalid")
    assert str(parse_url("jdbc:hive2://[::1]:1/;auth=noSasl")) == "[::1]:1"


def test_every_part_of_a_url_is_read():
    options = "user=Ann;SSL=True;sslCaCert=/a/B.pem;transportMode=http;httpPath=gate/hive;principal=hive/_HOST@X"
    assert parse_url(f"jdbc:hive2://h.invalid:443/Sales;{options}?a=1;b=2#day=x=y") == Address(
        host="h.invalid",
        port=443,
        database="sales",
        user="Ann",
        mechanism="GSSAPI",
        principal="hive/_HOST@X",
        encrypted=True,
        authority_file="/a/B.pem",
        http_path="gate/hive",
        settings={"a": "1", "b": "2"},
        variables={"day": "x=y"},
    )


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("h.invalid:10000", "not the URL"),
        ("jdbc:hive2://h.invalid:70000", "not the URL"),
        ("jdbc:hive2://h.invalid/;sssl=true", "Did you mean ssl"),
        ("jdbc:hive2://h.invalid/;ssl=yes", "takes false or true"),
        ("jdbc:hive2://h.invalid/;sslCaCert=a.pem", "does not ask for TLS"),
        ("jdbc:hive2://h.invalid/;httpPath=x", "does not ask for HTTP"),
        ("jdbc:hive2://h.invalid/;ssl=true;sslTrustStore=a.jks", "keytool"),
        ("jdbc:hive2://a.invalid:1,b.invalid:1/;serviceDiscoveryMode=zooKeeper", "ZooKeeper"),
        ("jdbc:hive2://h.invalid/;hunter2", "name=value"),
        ("jdbc:hive2://h.invalid/;user=ann;password=hunter2", "holds a password"),
        ("jdbc:hive2://ann:hunter2@h.invalid", "holds a password"),
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url, said):
    with pytest.raises(HiveError, match=said) as refusal:
        parse_url(url)
    assert "hunter2" not in str(refusal.value)


def test_a_semicolon_in_a_url_does_not_end_the_statement():
    script = "!connect jdbc:hive2://h.invalid/;ssl=true ann; SELECT 1;\n!connect u;a=b;\nSELECT 2"
    assert [source.text for source in split_script(script)] == [
        "!connect jdbc:hive2://h.invalid/;ssl=true ann",
        "SELECT 1",
        "!connect u;a=b",
        "SELECT 2",
    ]


def test_the_old_names_of_the_http_options_are_followed():
    address = parse_url("jdbc:hive2://h.invalid/?hive.server2.transport.mode=http;hive.server2.thrift.http.path=p;a=1")
    assert (address.http_path, address.settings) == ("p", {"a": "1"})
    assert parse_url("jdbc:hive2://h.invalid/;transportMode=binary?hive.server2.transport.mode=http").http_path is None
