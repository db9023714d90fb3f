import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route
from starlette.testclient import TestClient

from tests.mock_hub import mock_hub
from tests.webui.guarded import guarded
from webui.server.uploads import UploadLimits

OWN = "http://127.0.0.1:7860"
EVENT = "/gradio_api/run/predict"


async def echo(scope, receive, send):
    await Response((await receive()).get("body", b""))(scope, receive, send)


@pytest.fixture
def client():
    app, token = guarded(echo)
    return TestClient(app, base_url=OWN, headers={"authorization": f"Bearer {token}"})


@pytest.fixture(scope="module")
def elsewhere():
    with mock_hub() as server:
        yield server


def test_the_pages_own_requests_pass_whole(client, elsewhere):
    body = f'{{"data": ["{elsewhere.url}"]}}'
    response = client.post(EVENT, content=body, headers={"origin": OWN, "sec-fetch-site": "same-origin"})
    assert (response.status_code, response.text) == (200, body)
    assert response.headers["content-security-policy"] == "frame-ancestors 'none'"
    assert client.get("/", headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}).status_code == 200
    assert client.get("/", headers={"host": "[::1]:7860"}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://other.example"},
        {"origin": "http://127.0.0.1:3000"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe"},
        {"sec-fetch-site": "same-site"},
        {"host": "other.example:7860", "origin": "http://other.example:7860"},
        {"host": "127.0.0.1.other.example"},
    ],
)
def test_another_sites_page_is_refused(client, headers):
    assert client.post(EVENT, json={}, headers=headers).status_code == 403
    assert client.get("/", headers=headers).status_code == 403


@pytest.mark.parametrize("path", ["file=/data.csv", "file={url}/", "proxy=x", "vibe-code", "call/x"])
def test_gradios_routes_for_files_and_urls_are_closed(client, elsewhere, path):
    assert client.get(f"/gradio_api/{path.format(url=elsewhere.url)}").status_code == 403


def test_an_event_cannot_make_the_server_download(client, elsewhere):
    upload = {"path": f"{elsewhere.url}/x.csv", "meta": {"_type": "gradio.FileData"}}
    assert client.post(EVENT, json={"data": [[upload]]}).status_code == 403
    assert client.post(EVENT, json={"data": [upload | {"path": "/uploads/x.csv"}]}).status_code == 200


@pytest.mark.parametrize("body", ["[" * 400 + "]" * 400, "[" * 5000, "{", b"\xff"], ids=len)
def test_a_body_that_is_no_sound_json_reaches_no_route(client, body):
    response = client.post("/tuneboard/runs/table", content=body)
    assert (response.status_code, response.json()["problems"][0]["code"]) == (422, "bad_request")


def test_all_uploads_together_are_limited(tmp_path):
    async def store(request):
        (tmp_path / request.path_params["name"]).write_bytes(await request.body())
        return Response()

    inner = Starlette(routes=[Route("/api/v1/uploads/{name}", store, methods=["PUT"])])
    app, token = guarded(inner, uploads=UploadLimits(each=100, total=150, folders=[tmp_path]))
    client = TestClient(app, base_url=OWN, headers={"authorization": f"Bearer {token}"})
    assert client.put("/api/v1/uploads/a", content=b"x" * 100).status_code == 200
    assert client.put("/api/v1/uploads/b", content=b"x" * 51).json()["problems"][0]["code"] == "uploads_full"
    assert client.put("/api/v1/uploads/b", content=iter([b"x" * 51])).status_code == 413
    assert client.put("/api/v1/uploads/c", content=b"x" * 50).status_code == 200
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a", "c"]
