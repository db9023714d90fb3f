"""The table of rows, by keyboard, from an edit to the version that the Train tab names."""

from playwright.sync_api import expect

from tests.browser.acting import MARKUP, choose_model, drop, press, yaml_has
from tests.tiny import write_csv


def test_rows_are_mended_by_keyboard_and_outlast_a_killed_dashboard(visit, dashboard, model, tmp_path):
    rows = [{"prompt": f"Ticket n{number}x", "response": ("billing", "shipping")[number % 2]} for number in range(60)]
    page = visit()
    choose_model(page, model)
    drop(page, write_csv(tmp_path / "tickets.csv", rows))
    yaml_has(page, "tickets.csv")
    page.get_by_role("tab", name="Data").click()
    press(page, "Rows", "#data")
    table = page.locator(".tb-row-grid")
    page.get_by_label("Search the rows").fill("n1")
    expect(table.locator("tbody")).to_have_count(11)

    for key in ("ArrowDown", "Delete"):
        page.keyboard.press(key)
    expect(table.locator(".left_out")).to_contain_text("n1x")
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    form = page.locator(".tb-row-form")
    form.get_by_label("response").select_option("shipping")
    form.get_by_label("prompt").fill(MARKUP)
    page.keyboard.press("Control+Enter")
    expect(table.locator(".corrected ins")).to_have_text([MARKUP, "shipping"])
    expect(table.locator(".corrected")).to_be_focused()

    dashboard.kill()
    dashboard.start()
    page.reload(wait_until="commit")
    expect(page.locator(".tb-version")).to_contain_text("1 corrected · 1 left out")
    with page.expect_download() as download:
        press(page, "Download", "#data")
    assert download.value.suggested_filename == "tickets.v1.csv"
    press(page, "Audit", "#data")
    expect(page.locator("#data-rows")).to_contain_text("tickets.v1.jsonl")
    page.get_by_role("tab", name="Train").click()
    yaml_has(page, "tickets.v1.jsonl")
    expect(page.locator(".tb-version-note")).to_contain_text("tickets: Version 1.")
