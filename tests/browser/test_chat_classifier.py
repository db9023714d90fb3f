"""A classifier in the Chat and Export tabs."""

import pytest
from playwright.sync_api import expect

from tests.classifiers import train_classifier
from tests.tiny import THINGS, make_encoder

LABEL = "<b>blue</b>"


@pytest.mark.slow
def test_a_classifier_answers_beside_a_generative_run_and_offers_its_own_formats(run, workspace, visit, dashboard):
    rows = [row | {"response": row["response"].replace("blue", LABEL)} for row in THINGS]
    classifier = train_classifier(workspace.path, make_encoder(workspace.path / "bert"), rows, run_name="sorter")
    page = visit(f"{dashboard.url}/?tab=chat&run={classifier.read_record().id}")
    expect(page.locator("[data-model=base]")).to_be_hidden()
    expect(page.locator("#chat-against input")).to_have_value("Nothing")
    page.locator("#chat-against input").click()
    page.get_by_role("option", name="taught", exact=True).click()
    expect(page.locator("[data-model=base] h2")).to_have_text("taught")
    page.get_by_label("Message", exact=True).fill("Box 77 is for SKY")
    page.keyboard.press("Enter")
    expect(page.locator("[data-model=base] .assistant")).to_have_text("blue")
    expect(page.locator("[data-model=tuned] .tb-given-labels")).to_have_text(LABEL)
    expect(page.locator("[data-model=tuned] .tb-likely")).to_have_count(4)

    page.locator("#tab-export-button").click()
    expect(page.locator("#export-field-format label")).to_have_text(["Merged", "ONNX"])
    expect(page.locator("#export-group-sampling")).to_be_hidden()
    expect(page.locator("#export-group-hub")).to_be_visible()
