"""From a finished run to a shipped model: the Evaluate, Chat and Export tabs."""

import csv
import zipfile

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.acting import MARKUP, press
from tests.driving import until
from tests.tiny import THINGS, greedy, write_jsonl


def download(page, name, path):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    started.value.save_as(path)
    return path


def chat_process(dashboard):
    [process] = [
        one for one in psutil.Process(dashboard.process.pid).children() if "core.serve.server" in one.cmdline()
    ]
    return process


def has_ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def say(page, words):
    page.get_by_label("Message").fill(words)
    page.keyboard.press("Enter")


def test_trace_evaluate_and_export(run, visit, dashboard, tmp_path):
    page = visit(f"{dashboard.url}/?tab=runs")
    expect(page.locator("[data-slot=samples] tr")).to_have_count(4)
    area = page.locator(".tb-plot .nsewdrag")
    area.hover()
    expect(page.locator(".tb-plot .hoverlayer")).to_contain_text("Step")
    area.click()
    expect(page.locator(".tb-step-rows tr")).to_have_count(8)
    first = page.locator(".tb-step-rows tr").first
    row = THINGS[int(first.locator("th").inner_text().split()[-1]) - 1]
    expect(first).to_contain_text(row["prompt"])
    expect(first.locator("mark")).to_have_text(row["response"])

    press(page, "Evaluate", "#runs")
    expect(page.locator("#evaluate")).to_contain_text("Not evaluated yet")
    held_out = set(np.load(run.held_out).tolist())
    trained = next(row for index, row in enumerate(THINGS) if index not in held_out)
    unseen = sorted((THINGS[index] for index in held_out), key=lambda row: row["response"] == "black")
    rows = [trained, *unseen, {"prompt": MARKUP, "response": "=1+1"}]
    rows = [{"prompt": row["prompt"], "label": row["response"], "target": "red"} for row in rows]
    page.locator("#evaluate-form input[type=file]").set_input_files(write_jsonl(tmp_path / "more.jsonl", rows))
    expect(page.locator("#evaluate-refusal")).to_contain_text("label, target")
    page.locator("#evaluate-form").get_by_label("Answer column", exact=True).select_option("label")
    expect(page.locator("#evaluate-refusal")).to_be_hidden()
    page.locator("#evaluate-start").click()
    expect(page.locator("#evaluate").get_by_role("progressbar")).to_be_visible()
    expect(page.locator(".tb-outcome")).to_have_text("Too few rows to tell this model from tf-idf.")
    expect(page.locator(".tb-standings .subject")).to_contain_text("96.0%")
    expect(page.locator("#evaluate")).to_contain_text("trained on their prompt: 1")
    answers = page.locator("#evaluate .tb-texts tr:not(.tb-correct-row)")
    expect(answers).to_have_count(21)
    press(page, "Next", "#evaluate")
    expect(answers).to_have_count(6)
    page.locator("#evaluate").get_by_text("Confusion matrix").click()
    page.locator(".tb-matrix").get_by_title("red → red").click()
    expect(page.locator("#evaluate .tb-texts td:nth-child(2)")).to_have_text(["red"] * 6)
    press(page, "Show all rows")
    press(page, "Wrong 1")
    expect(answers).to_have_count(2)
    expect(answers.last.locator("td > div").first).to_have_text(MARKUP)
    with download(page, "CSV", tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["reference"] for row in csv.DictReader(file)][-2:] == ["black", "'=1+1"]

    page.locator("#evaluate-form").get_by_label("Weights").click()
    page.get_by_role("option", name="Checkpoint of step 75").click()
    expect(page.locator("#evaluate")).to_contain_text("Not evaluated yet")

    page.locator("#tab-export-button").click()
    target = page.locator("#export-form").get_by_label("Folder")
    expect(target).to_have_value("exports/taught-step-75")
    target.fill("exports/mine")
    page.get_by_label("GGUF", exact=True).click()
    expect(page.get_by_label("GGUF type")).to_be_visible()
    page.locator("#export-start").click()
    expect(page.locator("#export")).to_contain_text("ollama create")
    assert run.jobs()[-1].current_record().checkpoint == 75
    with zipfile.ZipFile(download(page, "Download", tmp_path / "a.zip")) as archive:
        folder = run.path.parents[1] / "exports" / "mine"
        assert {name: archive.read(name) for name in archive.namelist()} == {
            f"mine/{file.name}": file.read_bytes() for file in folder.iterdir()
        }
    link = page.get_by_role("link", name="Download").get_attribute("href")
    (folder / "Modelfile").unlink()
    (folder / "Modelfile").symlink_to(tmp_path / "more.jsonl")
    assert page.request.get(f"{dashboard.url}/{link}").status == 404


@pytest.mark.slow
def test_chat_side_by_side_stop_unload_and_the_dashboards_death(run, visit, dashboard, model):
    page = visit(f"{dashboard.url}/?tab=chat")
    base, tuned = (page.locator(f"[data-model={name}] .assistant:not(.former)") for name in ("base", "tuned"))
    page.locator("#chat-settings").get_by_label("Max new tokens").fill("9")
    expect(page.locator("#chat")).to_contain_text("Nothing is loaded")
    say(page, "Box 77 is for SKY")
    expect(tuned).to_have_text("blue")
    expect(base).to_have_attribute("data-note", "(cut off)")
    assert base.inner_text().strip().rstrip("\ufffd") == greedy(model, "Box 77 is for SKY", 9)[0].rstrip("\ufffd")

    page.locator("#chat-settings").get_by_label("Temperature").fill("hot")
    say(page, MARKUP)
    expect(page.locator("#chat [data-part=refusal]")).to_contain_text("Temperature (temperature) cannot be 'hot'")
    expect(page.get_by_label("Message")).to_have_value(MARKUP)
    page.locator("#chat-settings").get_by_label("Temperature").fill("")

    process = chat_process(dashboard)
    process.suspend()
    say(page, MARKUP)
    expect(page.locator("[data-model=tuned] .user").last).to_have_text(MARKUP)
    expect(page.locator(".tb-messages .busy")).to_have_count(2)
    press(page, "Stop")
    expect(page.locator(".tb-messages .busy")).to_have_count(0)
    press(page, "Unload")
    until(lambda: has_ended(process))

    page.locator("#chat-run input").fill(str(model))
    page.keyboard.press("Enter")
    expect(page.locator("[data-model=tuned]")).to_be_hidden()
    say(page, "Hello")
    expect(base).to_have_attribute("data-note", "(cut off)")
    page.locator("#tab-runs-button").click()
    page.locator("#tab-chat-button").click()
    say(page, "Again")
    expect(base).to_have_count(2)
    expect(page.locator("#chat-run input")).to_have_value(str(model))
    process = chat_process(dashboard)
    page.close()
    dashboard.process.kill()
    until(lambda: has_ended(process), seconds=10)
