"""From a result on free text to a judged one."""

import pytest
from playwright.sync_api import expect

from tests.browser.acting import MARKUP, press
from tests.browser.dashboards import Dashboard
from tests.driving import evaluate_here
from tests.judges import ESSAYS, FAIR
from tests.mock_endpoint import MODEL, mock_endpoint
from tests.tiny import write_jsonl


@pytest.fixture
def server():
    with mock_endpoint(lambda call: FAIR(call) | {"reason": MARKUP}) as server:
        yield server


@pytest.fixture
def dashboard(workspace, model, server):
    with Dashboard("--allow", model, "--endpoint", server.url) as dashboard:
        yield dashboard


def test_a_result_on_free_text_offers_a_judge_which_goes_by_the_edited_rubric(run, workspace, visit, dashboard, server):
    data = str(write_jsonl(workspace.path / "essays.jsonl", ESSAYS))
    evaluate_here(workspace, run, eval_dataset=data, baselines=None)
    page = visit(f"{dashboard.url}/?tab=evaluate")
    expect(page.locator("#judge")).to_be_hidden()
    press(page, "Choose a judge", "#evaluate")
    expect(page.locator("#evaluate-field-eval_dataset").get_by_role("textbox")).to_have_value(data)
    expect(page.locator("#judge")).to_contain_text(server.url.split("/")[2])
    page.locator("#judge input").fill(MODEL)
    page.get_by_text("Rubric and token cap").click()
    page.locator("[data-rubric]").fill("Colours: they win.\nNothing else does.")
    page.locator("#evaluate-start").click()

    expect(page.locator("#evaluate .tb-outcome")).to_contain_text("The judge prefers this model's answers")
    expect(page.locator("#evaluate .tb-outcome")).to_be_in_viewport()
    expect(page.locator(".tb-wins")).to_contain_text("Win rate")
    expect(page.locator("[data-measure=self_agreement]")).to_contain_text("100%")
    expect(page.locator(".tb-verdicts").first).to_contain_text(MARKUP)
    assert "Colours: they win.\nNothing else does." in server.answered[-1].prompt
    page.locator("#evaluate [data-change=loss]").click()
    expect(page.locator(".tb-verdicts")).to_have_count(0)
