"""An upload that meets a full disk, or whose connection breaks, leaves nothing behind."""

import asyncio
import shutil

import pytest
from starlette.testclient import TestClient

from core.config.access import Access
from core.hardware import Machine
from core.runs.workspace import Workspace
from core.serve.owner import token_file
from webui.context import Context
from webui.gradio_uploads import claimed
from webui.markup import render
from webui.server.app import create_app

MIB = 2**20
FORM = b'--edge\r\nContent-Disposition: form-data; name="files"; filename="a.csv"\r\n\r\n'
ROUTES = {"PUT": "/api/v1/uploads/a.csv", "POST": "/gradio_api/upload"}


@pytest.fixture
def client(small_disk, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(small_disk / "incoming"))
    workspace = Workspace(small_disk / "workspace")
    workspace.path.mkdir()
    app = create_app(Context(workspace, Access((workspace.path,), (workspace.path,)), Machine.this()))
    token = token_file("dashboard-token")
    with TestClient(app, base_url="http://127.0.0.1:7860") as client:
        client.headers["authorization"] = f"Bearer {token.read_text()}"
        client.headers["content-type"] = "multipart/form-data; boundary=edge"
        yield client


def pieces(method, mebibytes):
    content = [bytes(MIB)] * mebibytes
    return content if method == "PUT" else [FORM, *content, b"\r\n--edge--\r\n"]


def break_off(client, method):
    messages = [{"type": "http.request", "body": piece, "more_body": True} for piece in pieces(method, 2)[:-1]]
    headers = [(name.encode(), value.encode()) for name, value in {"host": "127.0.0.1", **client.headers}.items()]
    scope = {"type": "http", "method": method, "path": ROUTES[method], "query_string": b"", "headers": headers}

    async def receive():
        return messages.pop(0) if messages else {"type": "http.disconnect"}

    client.portal.call(client.app, scope | {"scheme": "http", "root_path": ""}, receive, lambda _: asyncio.sleep(0))
    assert not messages


def test_a_failed_upload_leaves_nothing_and_names_its_cause(client, small_disk):
    def assert_nothing_is_left():
        assert [file for file in small_disk.rglob("[!.]*") if file.is_file()] == []
        assert shutil.disk_usage(small_disk).used == 0

    for method, route in ROUTES.items():
        for content in (b"".join(pieces(method, 9)), iter(pieces(method, 9))):  # Only the first states its length.
            response = client.request(method, route, content=content)
            assert response.status_code == 507 and "has no room for this file" in response.text
            assert_nothing_is_left()
        break_off(client, method)
        assert_nothing_is_left()

    [path] = client.post(ROUTES["POST"], content=b"".join(pieces("POST", 1))).json()
    with claimed(path) as file:
        assert file.stat().st_size == MIB
    assert_nothing_is_left()
    assert client.put(ROUTES["PUT"], content=bytes(6 * MIB)).status_code == 201  # It needs no room for a second copy.


def test_the_page_writes_out_a_limit_of_thousands_of_mebibytes():
    assert "4,096 MiB" in render("predict.form", 2**32)
