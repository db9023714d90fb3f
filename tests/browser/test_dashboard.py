import json

import pytest
import yaml
from playwright.sync_api import expect
from transformers import AutoModelForCausalLM

from core.config.yaml_text import read_config
from core.runs.folder import RunFolder
from core.scheduler.start import start_training
from tests.browser.acting import MARKUP, box, choose_model, drawn, drop, press, yaml_has
from tests.driving import ANYWHERE, curve, process_of, train_here, until
from tests.tiny import PAIRS, ROWS, write_jsonl


def only_run(workspace):
    [record] = until(workspace.records)
    return RunFolder(workspace.runs_dir / record.name)


def test_upload_start_watch_restart_abort_resume_and_export(visit, dashboard, workspace, model, tmp_path):
    page = visit()
    expect(page.locator("#start")).to_be_in_viewport(ratio=1)
    choose_model(page, model)
    drop(page, write_jsonl(tmp_path / "boxes, new.jsonl", ROWS))
    expect(page.locator("#verdict")).to_contain_text("48 rows")
    expect(page.locator("#plan")).to_contain_text("0.6 of")
    box(page, "max_steps").fill("500")
    expect(page.locator("#plan")).to_contain_text("500 steps")
    box(page, "seed").scroll_into_view_if_needed()
    expect(page.locator("#start")).to_be_in_viewport(ratio=1)
    press(page, "Start")
    run = only_run(workspace)
    assert read_config(run.config).keys() == {"model_name_or_path", "dataset", "max_steps"}

    # The run is held still for the slow parts, so that it cannot finish first.
    first = len(until(lambda: drawn(page)))
    until(lambda: len(drawn(page)) > first)
    worker = process_of(run, "worker")
    with run.locked():
        worker.suspend()
    expect(page.locator("#runs .tb-progress")).to_contain_text("left")
    expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", str(round(len(curve(run)) / 5)))
    expect(page.locator(".tb-log")).to_contain_text("Training for 500 steps")
    assert run.current_record().id in page.url

    dashboard.kill()
    expect(page.locator("#offline")).to_be_visible()
    before = len(curve(run))
    worker.resume()
    until(lambda: len(curve(run)) > before + 3)
    with run.locked():
        worker.suspend()
    dashboard.start()
    second = visit(page.url)
    for tab in (second, page):
        until(lambda tab=tab: drawn(tab) == [step for step, _ in curve(run)])
    second.close()
    expect(page.locator("#offline")).to_be_hidden()

    page.get_by_role("button", name="Abort").dblclick()
    expect(page.get_by_role("button", name="Force stop")).to_be_visible()
    worker.resume()
    expect(page.locator("#runs .tb-progress")).to_contain_text("Resume goes on from step")
    page.reload()
    expect(page.locator("#runs .tb-progress")).to_contain_text(f"Resume goes on from step {len(curve(run))}.")
    press(page, "Resume")
    expect(page.locator("#runs .tb-progress")).to_contain_text("Finished")
    until(lambda: drawn(page) == list(range(1, 501)))

    page.locator("[data-action=export]").click()
    expect(page.locator("#export-form").get_by_label("Folder")).to_have_value(f"exports/{run.path.name}")
    page.locator("#export-start").click()
    expect(page.locator("#export").get_by_role("progressbar")).to_be_visible()
    expect(page.locator("#export")).to_contain_text("Verified")
    expect(page.locator("[data-measure=difference]")).to_contain_text(
        f"{run.jobs()[0].current_record().summary['difference']:.2g}"
    )
    assert AutoModelForCausalLM.from_pretrained(workspace.path / "exports" / run.path.name).config.hidden_size == 32
    folder = page.locator("#export-form").get_by_label("Folder")
    expect(folder).to_have_value(f"exports/{run.path.name}-v2")
    folder.fill(f"exports/{run.path.name}")
    page.locator("#export-start").click()
    expect(page.locator("#export-field-export_dir")).to_contain_text("is not empty")


@pytest.mark.slow
def test_the_form_explains_faults_beside_their_fields_and_follows_the_yaml(visit, workspace, model, tmp_path):
    page = visit()
    choose_model(page, "HuggingFaceTB/SmolLM2-135M")
    yaml_has(page, "SmolLM2-135M\n")
    press(page, "Start")
    expect(page.locator("#field-dataset")).to_contain_text("Data (dataset) is missing")
    box(page, "dataset").fill(str(write_jsonl(tmp_path / "outside.jsonl", ROWS)))
    expect(page.locator("#data-choice")).to_contain_text("is outside the folders")
    press(page, "Try the example")
    expect(page.locator("#verdict")).to_contain_text("96 rows")
    box(page, "num_train_epochs").fill("0")
    expect(page.locator("#field-num_train_epochs")).to_contain_text("a number above 0")
    page.locator("#at-hand").get_by_label("Epochs").fill("2")
    expect(box(page, "num_train_epochs")).to_have_value("2")
    expect(page.locator("#group-optimizer summary small")).to_have_text("Epochs")
    page.get_by_label("Find an option").fill("lr_sched")
    page.locator("#field-lr_scheduler_type select").select_option("linear")
    page.get_by_label("Find an option").fill("use_dora")
    page.get_by_role("checkbox", name="DoRA").check()
    yaml_has(page, "num_train_epochs: 2\nlr_scheduler_type: linear\nuse_dora: true\n")
    page.get_by_label("Find an option").clear()

    (tmp_path / "odd.csv").write_text(f"Frage;Antwort\n{MARKUP};b\n")
    drop(page, tmp_path / "odd.csv")
    for label, column in (("Prompt column", "Frage"), ("Answer column", "Antwort")):
        page.locator("#mapping").get_by_label(label, exact=True).select_option(column)
        yaml_has(page, column)
    expect(page.locator("#verdict .tb-turn.user p")).to_have_text(MARKUP)

    page.reload()
    expect(page.locator("#verdict .tb-turn.user p")).to_have_text(MARKUP)
    page.get_by_role("radio", name="Full").check()
    expect(page.locator("#group-lora")).to_be_hidden()
    expect(page.locator("#at-hand").get_by_label("QLoRA")).to_be_hidden()
    with page.expect_download() as download:
        press(page, "Save YAML")
    saved = yaml.safe_load(download.value.path().read_text())
    assert (saved["finetuning_type"], saved["num_train_epochs"], saved["columns"]["prompt"]) == ("full", 2, "Frage")

    (tmp_path / "c.yaml").write_text(
        f"# Mine\nmodel_name_or_path: {model}\ndataset: example:support_tickets\nlora_rank: 4\n"
    )
    page.locator("#yaml-card input[type=file]").set_input_files(tmp_path / "c.yaml")
    expect(page.locator("#group-lora")).to_be_visible()
    expect(box(page, "lora_rank")).to_have_value("4")
    expect(box(page, "num_train_epochs")).to_have_value("")

    editor = page.locator("#yaml textarea")
    expect(page.locator("#verdict")).to_contain_text("96 rows")
    yaml_has(page, "# Mine")
    editor.fill(editor.input_value() + "cutof_len: 4\n")
    press(page, "Start")
    expect(page.locator("#refusal")).to_contain_text("Did you mean cutoff_len?")
    assert workspace.records() == []
    editor.fill(editor.input_value().replace("cutof_len", "cutoff_len"))
    press(page, "Start")
    expect(page.locator("[data-slot=failure]")).to_contain_text("Raise cutoff_len to")
    assert read_config(only_run(workspace).config)["lora_rank"] == "4"
    press(page, "Clone and fix")
    expect(page.locator("#field-cutoff_len input")).to_have_value("4")
    expect(page.locator("#failure")).to_contain_text("Raise cutoff_len to")


@pytest.mark.slow
def test_a_finished_run_can_be_explored_cloned_and_deleted(visit, workspace, config):
    run = train_here(workspace, config | {"run_name": MARKUP, "max_steps": 40, "lora_rank": 4})
    page = visit()
    page.get_by_role("tab", name="Runs").click()
    expect(page.locator(".tb-table a")).to_have_text(MARKUP)
    expect(page.locator(".tb-run-head h2 span").first).to_have_text(MARKUP)
    assert len(until(lambda: drawn(page))) == 40
    assert drawn(page, trace=2) == [step for step, _ in curve(run, "eval_loss")]

    plot = page.locator(".tb-plot").first.bounding_box()
    middle = plot["y"] + plot["height"] / 2
    page.mouse.move(plot["x"] + 300, middle)
    expect(page.locator(".hoverlayer")).to_contain_text("Smoothed")
    page.mouse.down()
    page.mouse.move(plot["x"] + 450, middle, steps=5)
    page.mouse.up()
    until(lambda: len(drawn(page)) < 15)
    press(page, "Reset zoom")
    press(page, "Learning rate")
    rates = json.dumps([rate for _, rate in curve(run, "learning_rate")])
    page.wait_for_function(f"String(document.querySelector('.tb-plot').data[0].y) === String({rates})")

    press(page, "Clone")
    expect(box(page, "lora_rank")).to_have_value("4")
    expect(box(page, "run_name")).to_have_value("")
    page.go_back()
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    assert not run.path.exists()


@pytest.mark.slow
def test_the_data_tab_maps_columns_audits_and_shows_what_is_trained(visit, model, tmp_path):
    page = visit()
    page.get_by_role("tab", name="Data").click()
    expect(page.get_by_role("heading", name="No data yet")).to_be_visible()
    press(page, "Go to Train")
    choose_model(page, model)
    (tmp_path / "odd.csv").write_text(f"Frage;Antwort\nq;{MARKUP}\nblank;\ntwice;a\ntwice;b\n")
    drop(page, tmp_path / "odd.csv")
    press(page, "Check all rows on the Data tab")
    expect(page.locator("#data-refusal")).to_contain_text("It has: Frage, Antwort")
    expect(page.locator("#data-rows td", has_text="<img")).to_have_text(MARKUP)
    for label, column in (("Prompt column", "Frage"), ("Answer column", "Antwort")):
        page.locator("#data-columns").get_by_label(label, exact=True).select_option(column)
        yaml_has(page, column)

    audit = page.locator("[data-slot=audit]")
    expect(audit.get_by_role("progressbar")).to_be_visible()
    expect(audit).to_contain_text("odd.csv, row 3: the answer is empty")
    expect(page.locator(".tb-histogram")).to_be_visible()
    trained = page.locator("[data-slot=example] .trained")
    expect(trained.last).to_have_class("trained special")
    assert "".join(trained.all_text_contents()) == MARKUP + "<|im_end|>"
    expect(audit.get_by_role("button", name="Compare the answers")).to_be_visible()
    page.get_by_role("spinbutton", name="Example", exact=True).fill("3")
    page.keyboard.press("Enter")
    expect(trained).to_have_text(["b", "<|im_end|>"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the dropped rows").click()
    assert "blank,,the answer is empty" in download.value.path().read_text()


@pytest.mark.slow
def test_a_preference_run_waits_its_turn_and_shows_its_margin_and_summary(visit, workspace, config, model, tmp_path):
    long, other = (
        start_training(workspace, config | {"max_steps": 99_999, "save_steps": 99_999}, ANYWHERE) for _ in "ab"
    )
    page = visit()
    choose_model(page, model)
    page.get_by_label("Learn from").select_option("dpo")
    drop(page, write_jsonl(tmp_path / "pairs.jsonl", PAIRS))
    expect(page.locator("#verdict")).to_contain_text(f"{len(PAIRS)} rows")
    box(page, "max_steps").fill("4")
    press(page, "Start")
    progress = page.locator("#runs .tb-progress")
    expect(progress).to_contain_text("number 2 in the queue")
    press(page, "Sooner")
    expect(progress).to_contain_text("number 1 in the queue")
    page.get_by_role("link", name=other.path.name).click()
    expect(progress).to_contain_text("number 2 in the queue")
    press(page, "Cancel")
    expect(progress).to_contain_text("Aborted")

    page.get_by_role("link", name=long.path.name).click()
    until(lambda: drawn(page))
    press(page, "Save now")
    expect(progress).to_contain_text("Saved at step")
    assert long.current_record().state == "running"
    press(page, "Abort")
    page.get_by_role("link", name="pairs").click()
    expect(progress).to_contain_text("Finished")
    expect(page.locator("[data-slot=summary]")).to_contain_text("checkpoint-4")
    press(page, "Margin")
    until(lambda: page.evaluate("() => document.querySelector('.tb-plot').data[0].y[0]") == 0)


@pytest.mark.slow
def test_the_keyboard_keeps_its_place_and_leaves_no_list_open(visit, model, run, tmp_path):
    page = visit()
    choose_model(page, model)
    (tmp_path / "odd.csv").write_text("Frage,Abteilung,id\na,b,1\n")
    drop(page, tmp_path / "odd.csv")
    expect(page.locator("#mapping")).to_be_visible()
    press(page, "Start")
    expect(page.get_by_label("Prompt column")).to_be_focused()
    expect(page.locator("#field-columns")).to_be_hidden()

    box(page, "learning_rate").fill("5e4")
    expect(page.locator("#field-learning_rate .warning")).to_contain_text("missing minus")
    box(page, "max_steps").press("2")
    page.keyboard.press("Tab")
    expect(box(page, "per_device_train_batch_size")).to_be_focused()

    page.get_by_role("tab", name="Runs").click()
    page.locator("[data-action=evaluate]").press("Enter")
    expect(page.get_by_role("tab", name="Evaluate")).to_be_focused()
    page.locator("#evaluate-run input").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(page.locator("#evaluate-form").get_by_label("Data")).to_be_focused()
    expect(page.get_by_role("listbox")).to_have_count(0)
    page.get_by_role("tab", name="Chat").press("Enter")
    expect(page.locator(".tb-compose textarea")).to_be_focused()
