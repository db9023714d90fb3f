import json

import pytest
from playwright.sync_api import expect

from core.shipped import CHECKOUT
from tests.browser.acting import MARKUP, drop, press, yaml_has
from tests.browser.dashboards import Dashboard
from tests.mock_endpoint import MODEL, NO_QUOTA, mock_endpoint


def teach(call):
    sentence, _ = json.JSONDecoder().raw_decode(call.prompt, call.prompt.rindex(': "') + 2)
    if "in other words" in call.prompt:
        return {f"wording_{at}": f"{word}, {sentence}" for at, word in enumerate(("Well", "Now", "So"), 1)}
    return {"answer": f"Yes. {sentence}"} if "Key sentence" in call.prompt else {"question": f"{sentence} {MARKUP}?"}


@pytest.fixture
def server():
    with mock_endpoint(teach) as started:
        yield started


@pytest.fixture
def dashboard(workspace, server):
    with Dashboard("--endpoint", server.url) as dashboard:
        yield dashboard


def test_a_dropped_pdf_becomes_the_questions_to_train_on(visit, server):
    page = visit()
    drop(page, CHECKOUT / "examples" / "handbook.pdf")
    press(page, "Make questions and answers")
    view = page.locator('[data-view="make"]')
    expect(view.get_by_label("Teacher", exact=True)).to_have_value(MODEL)
    expect(view).to_contain_text("for up to")
    view.get_by_label("Instruction").fill("Ask as a child would.")
    view.get_by_label("Rows to make").fill("3")
    server.faults = [NO_QUOTA]
    press(page, "Make rows")
    expect(view).to_contain_text("is used up")

    page.reload()
    press(page, "Resume", '[data-view="make"]')
    expect(view.locator("[data-measure=made] dd")).to_have_text("3")
    expect(view.locator(".tb-made")).to_contain_text(MARKUP)
    assert all("Ask as a child would." in call.text for call in server.answered)
    with page.expect_download() as download:
        view.get_by_role("link", name="Download", exact=True).click()
    assert [json.loads(line)["model_made"] for line in download.value.path().read_text().splitlines()] == [MODEL] * 3

    press(page, "Train on it")
    yaml_has(page, "stage: sft")
    expect(page.locator("#verdict")).to_contain_text("handbook-made.jsonl")
