"""A shared dashboard: the login, the languages, comparing runs, and sweeps."""

import pytest
from playwright.sync_api import expect

from core.locale import text, use_language
from core.sweeps.folder import all_sweeps
from tests.browser.acting import MARKUP, box, drawn, press, yaml_has
from tests.browser.dashboards import Dashboard
from tests.browser.login import PASSWORD, users_file
from tests.driving import curve, train_here, until, write_config
from tests.tiny import make_output


@pytest.fixture
def dashboard(workspace, model, tmp_path_factory, tmp_path):
    users = users_file(tmp_path_factory, "ana")
    with Dashboard("--allow", model, "--allow", tmp_path, "--users", users) as dashboard:
        yield dashboard


def log_in(page):
    expect(page.get_by_label("Name")).to_be_focused()
    for words, key in (("ana", "Tab"), (PASSWORD, "Enter")):
        page.keyboard.type(words)
        page.keyboard.press(key)


def test_log_in_compare_open_their_files_and_switch_the_language(
    visit, dashboard, workspace, run, config, model, tmp_path
):
    other = train_here(workspace, config | {"run_name": MARKUP, "max_steps": 6, "lora_rank": 4})
    page = visit(f"{dashboard.url}/?tab=runs", log_in)
    for name in ("taught", MARKUP):
        page.get_by_label(f"Compare {name}").check()
    tables = page.locator("[data-slot=tables]")
    expect(tables.locator("tr", has_text="lora_rank").locator("td")).to_have_text(["16", "4"])
    expect(tables).to_contain_text("not directly comparable")
    overlay = "[data-part=overlay]"
    until(lambda: drawn(page, 3, overlay) == [step for step, _ in curve(other, "eval_loss")])
    assert drawn(page, 1, overlay) == [step for step, _ in curve(run, "eval_loss")]

    tables.get_by_role("link", name="taught").first.click()
    page.get_by_label("Notes", exact=True).fill("Colours, first try")
    page.keyboard.press("Tab")
    page.get_by_role("searchbox").fill("colours")
    expect(page.locator(".tb-table tbody a:visible")).to_have_text(["taught"])
    page.get_by_role("searchbox").clear()

    opener = page.locator(".tb-table .tb-opener")
    opener.locator("summary").click()
    opener.locator("input[name=folder]").fill(str(make_output(tmp_path / "saves", model)[0]))
    page.keyboard.press("Enter")
    until(lambda: drawn(page) == [5, 10, 15])

    page.get_by_role("tab", name="Train").click()
    theirs = config | {"do_train": True, "template": "qwen", "lora_rank": 4, "preprocessing_num_workers": 16}
    page.locator("#yaml-card input[type=file]").set_input_files(write_config(tmp_path / "theirs.yaml", theirs))
    expect(page.locator("#yaml-note")).to_contain_text("template")
    box(page, "num_train_epochs").fill("zero")
    expect(page.locator("#field-num_train_epochs")).to_contain_text("a number above 0")
    page.get_by_label("Language").select_option("ja")
    with use_language("ja"):
        expect(page.locator("#start")).to_have_text(text("train.start"))
        page.wait_for_selector("body[data-ready]", state="attached")
        expect(box(page, "num_train_epochs")).to_have_value("zero")
        expect(page.locator("#field-num_train_epochs")).to_contain_text(text("expects.float"))
        expect(box(page, "lora_rank")).to_have_value("4")
        press(page, text("login.leave", name="ana"))
        expect(page.get_by_label(text("login.password"))).to_be_visible()


@pytest.mark.slow
def test_a_sweep_from_the_form_outlives_the_dashboard_and_hands_on_its_winner(
    visit, dashboard, workspace, config, tmp_path
):
    page = visit(None, log_in)
    file = write_config(tmp_path / "c.yaml", config | {"max_steps": 8})
    page.locator("#yaml-card input[type=file]").set_input_files(file)
    expect(page.locator("#verdict")).to_contain_text("48 rows")
    box(page, "sweep").fill("learning_rate: [0.000001, 0.01]")
    press(page, "Start 2 trials")
    board = page.locator("[data-leaderboard]")
    expect(board).to_contain_text("trial-1")
    dashboard.kill()
    [(sweep, _)] = all_sweeps(workspace)
    until(lambda: sweep.status().state == "finished")
    dashboard.start()
    expect(page.locator("[data-slot=heading]")).to_contain_text(
        "Trials finished: 2 of 2 · started by ana", ignore_case=True
    )
    expect(board.locator(".winner code")).to_have_text("0.01")
    press(page, "Go on with the winner")
    yaml_has(page, "learning_rate: 0.01\n")
    expect(page.locator("#start")).to_have_text("Start")
