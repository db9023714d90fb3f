"""What the user typed on the Train tab is never lost, and never reaches another user."""

import pytest
from playwright.sync_api import expect

from tests.browser.acting import box, choose_model, drop, press, yaml_has
from tests.browser.dashboards import Dashboard
from tests.browser.login import log_in, users_file
from tests.driving import until
from tests.tiny import ROWS, write_jsonl


@pytest.fixture
def dashboard(workspace, model, tmp_path_factory):
    users = users_file(tmp_path_factory, "ana", "bob")
    with Dashboard("--allow", model, "--users", users) as dashboard:
        yield dashboard


def test_the_draft_outlives_faults_reloads_the_dashboard_and_the_login(visit, dashboard, workspace, model, tmp_path):
    page = visit(None, log_in)
    editor = page.locator("#yaml textarea")
    note = page.locator("#yaml-note")

    # A loaded file with a refused key, as Notepad's "Unicode" saves it; and one step back.
    choose_model(page, "my/first")
    mine = f"# Mine\nmodel_name_or_path: {model}\ncutof_len: 64\nnum_train_epochs: 7  # enough\n"
    (tmp_path / "c.yaml").write_text(mine, encoding="utf-16")
    page.locator("#yaml-card input[type=file]").set_input_files(tmp_path / "c.yaml")
    expect(note).to_contain_text("Did you mean cutoff_len?")
    expect(editor).to_have_value(mine)
    press(page, "Bring back the previous one")
    expect(editor).to_have_value("model_name_or_path: my/first\n")
    press(page, "Bring back the previous one")
    expect(box(page, "num_train_epochs")).to_have_value("7")

    # A bad number and a syntax error, over a reload and the next edit.
    box(page, "lora_rank").press_sequentially("eight")
    yaml_has(page, "lora_rank: eight\n")
    editor.fill(editor.input_value() + "seed: [1\n")
    page.reload()
    expect(page.locator("#field-lora_rank .error")).to_be_visible()
    expect(page.get_by_label("Model", exact=True)).to_have_value(str(model))
    box(page, "lora_rank").fill("8")
    expect(editor).to_have_value(mine + "lora_rank: 8\nseed: [1\n")
    press(page, "Start")
    expect(page.locator("#refusal")).to_contain_text("line")
    editor.fill(mine.replace("cutof_", "cutoff_"))
    expect(page.locator("#train .tb-note:visible")).to_have_count(0)
    mended = editor.input_value()

    # The example leaves the user's options alone, and its own go with it.
    page.get_by_label("Learn from").select_option("pt")
    press(page, "Try the example")
    yaml_has(page, "per_device_train_batch_size: 2\n")
    expect(page.locator("#verdict")).to_contain_text("railway_guide.csv")
    page.get_by_label("Learn from").select_option("sft")
    drop(page, write_jsonl(tmp_path / "boxes.jsonl", ROWS))
    expect(page.locator("#verdict")).to_contain_text("boxes.jsonl · 48 rows")
    [upload] = workspace.path.glob("uploads/*/boxes.jsonl")
    expect(editor).to_have_value(f"{mended}dataset: {upload}\n")

    # The preview and the Data tab follow the YAML, even while it has a fault.
    editor.fill(f"{mended}dataset: example:support_tickets\nlora_rank: 0\n")
    expect(page.locator("#verdict")).to_contain_text("96 rows")
    editor.fill(f"{mended}dataset: example:sums\nlora_rank: -1\n")
    page.get_by_role("tab", name="Data").click()
    expect(page.locator("#data-rows h2")).to_contain_text("sums.csv")
    expect(page.locator("#data-refusal")).to_contain_text("-1")
    page.get_by_role("tab", name="Train").click()

    # What is typed while the dashboard is down is applied once it is back.
    dashboard.kill()
    box(page, "lora_rank").fill("2")
    press(page, "Start")
    expect(page.locator("#connection .tb-note:visible")).to_contain_text("not answering")
    expect(page.locator("#start")).to_have_attribute("aria-busy", "false")
    dashboard.start()
    yaml_has(page, "lora_rank: 2\n")
    expect(page.locator("#connection .tb-note:visible")).to_have_count(0)

    # The login ends. Another user of the tab begins afresh, and the first one finds even her last edit.
    page.context.clear_cookies()
    box(page, "lora_rank").fill("3")
    press(page, "Start")
    expect(page.locator("#connection .tb-note:visible")).to_contain_text("Your login has ended")
    page.get_by_role("link", name="Log in").click()
    log_in(page, "bob")
    assert until(editor.input_value).count("\n") == 1
    assert str(model) not in editor.input_value()
    press(page, "Log out bob")
    log_in(page)
    expect(editor).to_have_value(f"{mended}dataset: example:sums\nlora_rank: 3\n")
    assert workspace.records() == []
