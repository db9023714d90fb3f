import pytest
from playwright.sync_api import expect

from tests.browser.acting import MARKUP, drop, press
from tests.browser.dashboards import Dashboard
from tests.tickets import tickets, write_csv


@pytest.fixture
def dashboard(workspace, tmp_path, monkeypatch):
    """Offline and with no model in its cache, so the search falls back to tf-idf."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no-models"))
    with Dashboard(fresh=True) as dashboard:
        yield dashboard


def test_wrong_labels_are_found_and_decided_by_keyboard(visit, tmp_path):
    wrong = (4, 20, 33, 71, 102, 140, 155, 190)
    rows = [[f"{text} {MARKUP}" if at % 2 else text, label] for at, (text, label) in enumerate(tickets(200, wrong))]
    page = visit()
    drop(page, write_csv(tmp_path / "tickets.csv", rows))
    page.get_by_role("tab", name="Data").click()
    press(page, "Labels", "#data")
    press(page, "Find wrong labels")
    view = page.locator(".tb-suspects")
    expect(view.get_by_role("status")).to_have_text("Likely wrong: 8 of 200 labels.")
    expect(view).to_contain_text("Only tf-idf was used")
    expect(view).to_contain_text(MARKUP)

    suspects = view.locator("li.tb-suspect")
    suspects.first.focus()
    for key in "aklo":
        page.keyboard.press(key)
    given = suspects.nth(3).locator(".given").inner_text()
    page.get_by_role("searchbox", name="Find a label").fill("log" if given != "login" else "bill")
    page.keyboard.press("Enter")
    decisions = ["Relabelled", "Kept", "Left out", "Relabelled"]
    expect(suspects.locator(".tb-state")).to_have_text(decisions)
    page.reload()
    expect(suspects.locator(".tb-state")).to_have_text(decisions)
    view.locator('[data-action="bulk"]').click()
    expect(suspects.locator(".tb-state").nth(5)).to_be_visible()
    press(page, "Undo all")
    expect(suspects.locator(".tb-state")).to_have_text(decisions)
