"""The audit's findings are cured with a click, and a tie is decided side by side."""

from playwright.sync_api import expect

from tests.browser.acting import MARKUP, choose_model, drop, press
from tests.tiny import THINGS, write_jsonl


def test_copies_are_left_out_and_come_back_and_a_tie_is_picked(visit, model, tmp_path):
    tie = [{"prompt": MARKUP, "response": answer} for answer in ("red", "blue")]
    page = visit()
    choose_model(page, model)
    drop(page, write_jsonl(tmp_path / "boxes.jsonl", [*THINGS[:30], *THINGS[:3], *tie]))
    press(page, "Check all rows on the Data tab")
    rows_read = page.locator("[data-measure=rows] dd")
    expect(rows_read).to_have_text("35")

    press(page, "Leave out 3 copies")
    expect(rows_read).to_have_text("32")
    expect(page.locator("[data-finding=duplicates]")).to_have_count(0)
    press(page, "Undo", "[data-slot=cured]")
    expect(rows_read).to_have_text("35")

    press(page, "Compare the answers")
    expect(page.locator(".tb-asked")).to_have_text(MARKUP)
    page.locator(".tb-side", has_text="blue").click()
    press(page, "Leave out rows: 1")
    expect(page.locator("[data-slot=cured]")).to_contain_text("Leave out 1 outvoted row")
