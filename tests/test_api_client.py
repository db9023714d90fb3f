"""The example client of the HTTP API, against a stand-in that answers with records."""

import runpy
from types import SimpleNamespace

import httpx2
import pytest

from core.shipped import CHECKOUT


def wait_for(**record):
    client = runpy.run_path(str(CHECKOUT / "examples" / "api_client.py"))
    api = SimpleNamespace(get=lambda route: httpx2.Response(200, json={"name": "tickets", **record}))
    return client["wait_for"](api, "/runs/tickets")


def test_a_finished_run_gives_its_record():
    assert wait_for(state="finished") == {"name": "tickets", "state": "finished"}


def test_another_ending_exits_with_its_cause():
    with pytest.raises(SystemExit, match=r"^The disk is full\. Make room\.$"):
        wait_for(state="failed", error={"cause": "The disk is full.", "remedy": "Make room."})
    with pytest.raises(SystemExit, match=r"^tickets was aborted\.$"):
        wait_for(state="aborted")
