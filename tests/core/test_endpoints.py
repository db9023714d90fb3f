"""Which endpoints may be named, and which key goes to each. A host that is not the stand-in's is never contacted."""

import json

import pytest

from core import cli
from core.config.access import Access
from core.config.job_options import Sampling
from core.config.moves import named_paths
from core.config.paths import PathKind
from core.config.synthesize_options import SynthesizeOptions
from core.endpoints import Endpoint
from core.inference.chat_model import Request
from core.inference.chat_model_ref import ChatModelRef
from core.inference.endpoint.listing import chat_models_at
from tests.mock_endpoint import MODEL, Raw, error, mock_endpoint
from tests.refusals import refusal

KEY = "the-secret/key-1234"


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)


@pytest.fixture
def server():
    with mock_endpoint() as started:
        yield started


def ask(server):
    model = ChatModelRef("teacher", MODEL, server.url).open()
    [answer] = model.ask([Request([{"role": "user", "content": "Hi"}])], Sampling())
    return answer


def key_sent_to(server):
    ask(server)
    return server.calls[-1].headers.get("authorization", "").removeprefix("Bearer ")


def test_spellings_of_one_url_are_one_endpoint(server):
    spellings = (f" {server.url}/ ", f"{server.url}/chat/completions", server.url.replace("http", "HTTP"))
    assert {Endpoint.parse(spelling).url for spelling in spellings} == {server.url}


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("://", f"://me:{KEY.replace('/', '')}@", "endpoint_url_secret"),
        ("/v1", f"/v1?key={KEY}", "endpoint_url_secret"),
        ("http://", "", "endpoint_url_bad"),
        ("http", "ftp", "endpoint_url_bad"),
        ("/v1", "x/v1", "endpoint_url_bad"),
        ("/v1", "/v 1", "endpoint_url_bad"),
    ],
)
def test_a_url_that_is_not_plain_is_refused_without_being_repeated(server, old, new, code):
    problem = refusal(Endpoint.parse, server.url.replace(old, new))
    assert problem.code == code
    assert "secret" not in str(problem)


def test_no_two_hosts_share_a_variable():
    hosts = ("a.b.test", "a-b.test", "a_b.test", "aub.test")
    names = [Endpoint("https", host, 443, "").key_variable for host in hosts]
    assert names[:2] == ["TUNEBOARD_KEY_A_B_TEST", "TUNEBOARD_KEY_A__B_TEST"]
    assert len({*names, Endpoint("http", hosts[0], 443, "").key_variable}) == 5


def test_an_endpoint_gets_its_own_key_and_nothing_of_openais(server, monkeypatch):
    monkeypatch.setenv(Endpoint.parse(server.url).key_variable, "its-own-key\n")
    for name in ("ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "api-key: private\nAuthorization: private")
    assert key_sent_to(server) == "its-own-key"
    assert "private" not in json.dumps(server.calls[0].headers)
    monkeypatch.delenv(Endpoint.parse(server.url).key_variable)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert key_sent_to(server) == KEY
    assert server.calls[1].headers["openai-organization"] == "private"


def test_a_request_to_this_machine_takes_no_proxy(server, monkeypatch):
    with mock_endpoint() as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", Endpoint.parse(proxy.url).origin)
        assert ask(server).ok
    assert not proxy.calls


def test_a_401_names_the_variable_that_then_works(server, monkeypatch):
    server.key = KEY
    problem = refusal(ask, server)
    variable = Endpoint.parse(server.url).key_variable
    assert problem.code == "endpoint_key_withheld"
    assert variable in problem.remedy
    monkeypatch.setenv(variable, KEY)
    assert ask(server).ok


def test_clear_text_to_another_machine_takes_only_the_key_that_is_named_for_that(server, monkeypatch):
    monkeypatch.setattr("core.endpoints.is_loopback", lambda host: False)
    plain = Endpoint.parse(server.url)
    encrypted = Endpoint.parse(server.url.replace("http", "https"))
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv(encrypted.key_variable, "for-https")
    assert (plain.key(), plain.is_openais, encrypted.key()) == (None, False, "for-https")
    monkeypatch.setenv(f"TUNEBOARD_HTTP_KEY_127_0_0_1_{plain.port}", "for-http")
    assert plain.key() == "for-http"


def test_a_key_that_is_bound_to_a_base_url_goes_nowhere_else(server, monkeypatch):
    with mock_endpoint() as home:
        monkeypatch.setenv("OPENAI_BASE_URL", home.url)
        assert (key_sent_to(home), key_sent_to(server)) == (KEY, "")


def test_a_redirect_is_not_followed(server):
    with mock_endpoint(faults=[Raw(307, b"", {"Location": f"{server.url}/chat/completions"})]) as first:
        assert refusal(ask, first).code == "endpoint_redirects"
    assert not server.calls


def test_a_key_that_the_server_echoes_is_in_no_text(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    escaped = json.dumps({"error": {"message": f"Not for {KEY}"}}).replace("/", "\\/").encode()
    server.faults = [f"Your key is {KEY}", Raw(403, escaped), error(401, "Wrong: sk-proj-****abcd")]
    assert ask(server).text == "Your key is <key>"
    assert refusal(ask, server).cause.endswith("(HTTP 403: Not for <key>).")
    assert refusal(ask, server).cause.endswith("Wrong: <key>).")
    server.key = "right"
    for problem in (refusal(ask, server), refusal(chat_models_at, Endpoint.parse(server.url))):
        assert problem.code == "endpoint_key_wrong"
        assert KEY not in json.dumps(problem.as_json())


def test_a_short_key_is_cut_out_of_an_error_but_is_a_word_in_an_answer(server, monkeypatch):
    monkeypatch.setenv(Endpoint.parse(server.url).key_variable, "EMPTY")
    server.faults = ["The tank is EMPTY.", error(401, "Not EMPTY")]
    assert ask(server).text == "The tank is EMPTY."
    assert "Not <key>" in refusal(ask, server).cause


def test_a_key_that_is_no_header_is_refused_unquoted(server, monkeypatch):
    monkeypatch.setenv(Endpoint.parse(server.url).key_variable, "secret\nmore")
    problem = refusal(ask, server)
    assert (problem.code, server.calls) == ("endpoint_key_malformed", [])
    assert "secret" not in str(problem)


def test_the_page_reaches_only_named_endpoints_and_a_name_there_is_no_path(server, tmp_path):
    options = SynthesizeOptions(dataset=["x"], teacher_model="/models/big.gguf", teacher_url=f"{server.url}/")
    page = Access((tmp_path,), (tmp_path,), endpoints=(Endpoint.parse(server.url),))
    located = page.locate(options)
    assert (located.teacher_model, located.teacher_url) == ("/models/big.gguf", server.url)
    assert not list(named_paths(located, PathKind.MODEL))
    with mock_endpoint() as other:
        for url in (other.url, server.url.replace("/v1", "/admin")):
            assert refusal(page.locate, options.model_copy(update={"teacher_url": url})).code == "endpoint_not_named"
    assert refusal(page.locate, options.model_copy(update={"teacher_url": None})).code == "path_outside"


def test_only_chat_models_are_listed():
    with mock_endpoint(models=("b", "text-embedding-3", "a")) as server:
        assert chat_models_at(Endpoint.parse(server.url)) == ["a", "b"]


def test_an_endpoint_that_is_typed_in_a_command_does_not_gain_openais_key(server, workspace):
    assert (
        cli.main(["synthesize", "dataset=missing.csv", f"teacher_model={MODEL}", f"teacher_url={server.url}"], None)
        == 1
    )
    assert key_sent_to(server) == ""
