"""The table of rows, by keyboard, from an edit to the version that the Train tab names."""

from playwright.sync_api import expect

from tests.browser.acting import MARKUP, drop, yaml_has
from tests.core.mend.editing import write_csv


def test_rows_are_mended_by_keyboard_and_outlast_a_killed_dashboard(visit, dashboard, tmp_path):
    rows = [{"prompt": f"Ticket n{number}x", "response": ("billing", "shipping")[number % 2]} for number in range(60)]
    page = visit()
    page.route("**/data/rows/audit", lambda route: route.fulfill(json={"check": ""}))
    page.route("**/train/estimate", lambda route: route.fulfill(json={"slots": {}, "form": {}}))
    drop(page, write_csv(tmp_path / "tickets.csv", rows))
    yaml_has(page, "tickets.csv")
    page.goto(f"{dashboard.url}?tab=data&view=rows")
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
    page.reload()
    expect(page.locator(".tb-version")).to_contain_text("1 corrected · 1 left out")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    assert download.value.suggested_filename == "tickets.v1.csv"
    page.get_by_role("tab", name="Train").click()
    yaml_has(page, "tickets.v1.jsonl")
    expect(page.locator(".tb-version-note")).to_contain_text("tickets: Version 1.")
