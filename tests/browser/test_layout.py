"""Every tab fits a phone, a tablet and a laptop, and shows times in the viewer's zone."""

import shutil
import socket
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from core.config.jobs import TRAIN
from core.locale import text, use_language
from core.runs.folder import RunFolder
from core.runs.record import RunRecord
from tests.browser.acting import choose_model, drop
from tests.browser.dashboards import Dashboard
from tests.browser.login import log_in, users_file
from tests.driving import evaluate_here, export_here, predict_here
from tests.tiny import ROWS, write_jsonl

WIDTHS = (360, 430, 768, 1024, 1280)
FAULTS = Path(__file__).with_name("layout_faults.js").read_text().strip().removesuffix(";")
ANSWER = 'data: {"choices": [{"delta": {"content": "It costs 1,234.56 in all."}, "finish_reason": "stop"}]}\n\n'
ZONE = "Asia/Kathmandu"


@pytest.fixture
def dashboard(workspace, model, tmp_path_factory):
    """With a login, whose button takes room in the header."""
    users = users_file(tmp_path_factory, "anastasia")
    with Dashboard("--allow", model, "--users", users) as dashboard:
        yield dashboard


def add_run(workspace, like, name, /, **fields):
    """A run that stays as it is, since no process is behind it."""
    run = RunFolder(shutil.copytree(like.path, workspace.runs_dir / name, ignore=shutil.ignore_patterns("jobs")))
    run.update(id=RunRecord.new(TRAIN, name).id, name=name, **fields)
    return run


def views(page, runs):
    """Brings up each view in turn, and yields its name."""
    page.locator("#train .tb-groups summary:visible").first.click()
    expect(page.locator("#verdict")).to_contain_text("48")
    yield "train"
    for tab, sign in (("data", ".tb-tokens"), ("runs", ".tb-plot .main-svg"), ("evaluate", ".tb-texts")):
        page.locator(f"#tab-{tab}-button").click()
        expect(page.locator(f"#tab-{tab} {sign}").first).to_be_visible()
        page.locator(f"#tab-{tab} details.tb-card").evaluate_all("(all) => all.forEach((one) => one.open = true)")
        yield tab
    page.locator("#tab-data-button").click()
    for view, sign in (("rows", ".tb-row-grid"), ("make", ".tb-card"), ("audit", ".tb-tokens")):
        page.locator(f"[data-show-view={view}]").first.click()
        expect(page.locator(f"[data-view={view}] {sign}:visible").first).to_be_visible()
        if view != "audit":
            yield view
    page.locator("#tab-predict-button").click()
    expect(page.locator("#predict .tb-predictions").first).to_be_visible()
    yield "predict"
    page.locator("#tab-chat-button").click()
    expect(page.locator("#chat [role=status]")).to_be_visible()
    page.locator(".tb-compose textarea").fill("What does box 77 cost?")
    page.keyboard.press("Enter")
    expect(page.locator("[data-model=tuned] .assistant").last).to_contain_text("1,234.56")
    yield "chat"
    page.locator("#tab-export-button").click()
    expect(page.locator("#export .tb-snippet").first).to_be_visible()
    yield "export"
    page.locator("#tab-runs-button").click()
    for run in runs:
        page.get_by_label(text("compare.tick", name=run.read_record().name), exact=True).check()
    expect(page.locator(".tb-board").first).to_be_visible()
    yield "compare"


def faults_at_each_width(page, name):
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        yield from (f"{name} at {width}: {fault}" for fault in page.evaluate(FAULTS))


@pytest.mark.slow
def test_nothing_overflows_overlaps_or_is_out_of_reach(run, visit, dashboard, workspace, model, tmp_path):
    evaluate_here(workspace, run, max_new_tokens=4)
    export_here(run, workspace.path / "exports" / "taught")
    predict_here(run, write_jsonl(tmp_path / "new.jsonl", ROWS[:3]), workspace.path / "exports" / "new-predicted.csv")
    others = [add_run(workspace, run, f"support-tickets-lora-rank-{rank}") for rank in (16, 64, 256)]
    url = f"{dashboard.url}/?run={run.read_record().id}"
    page = visit(url, lambda page: log_in(page, "anastasia"))
    page.route("**/chat/reply", lambda route: route.fulfill(body=ANSWER))
    choose_model(page, model)
    drop(page, write_jsonl(tmp_path / "boxes.jsonl", ROWS))
    expect(page.locator("#verdict")).to_contain_text("48")
    faults = []
    for language in ("en", "ru"):
        page.context.add_cookies([{"name": "tuneboard-language", "value": language, "url": dashboard.url}])
        page.goto(url)
        page.wait_for_selector("body[data-ready]", state="attached")
        with use_language(language):
            for name in views(page, [run, *others]):
                faults += faults_at_each_width(page, f"{name} in {language}")
    assert not faults, "\n".join(faults)

    page.add_style_tag(content="#header select { position: fixed !important; left: 200px; top: 12px }")
    assert any("is covered" in fault for fault in page.evaluate(FAULTS))


def test_times_are_the_viewers_and_the_queue_shows_places(run, browser, dashboard, workspace):
    run.update(created_at="2026-03-01T23:30:00+00:00", stalled_since="2026-03-01T23:40:00+00:00")
    logged = datetime.fromisoformat(run.read_record().ended_at).astimezone()
    run.output.write_text(f"[{logged:%H:%M:%S}] Done\n")
    with browser.new_context(timezone_id=ZONE) as context:
        page = context.new_page()
        page.goto(f"{dashboard.url}/?tab=runs&run={run.read_record().id}")
        log_in(page, "anastasia")
        expect(page.locator(".tb-table tbody")).to_contain_text("03-02 05:15")
        expect(page.locator("[data-slot=warnings]")).to_contain_text("no progress since 05:25.")
        expect(page.locator(".tb-log")).to_have_text(f"[{logged.astimezone(ZoneInfo(ZONE)):%H:%M:%S}] Done")

        waits = {"state": "queued", "workspace": str(workspace.path), "host": socket.gethostname()}
        waits |= {"wants": {"count": 2, "among": ["7"]}, "created_at": "2026-07-01T00:00:00+00:00"}
        for place, name in enumerate(("front", "back"), 1):
            add_run(workspace, run, name, place=place, **waits)
        back, front = (page.locator(".tb-table tbody tr").nth(index) for index in (0, 1))
        expect(back).to_contain_text("Waiting for front to end, as number 2 in the queue")
        expect(front).to_contain_text("number 1 in the queue")
        expect(back).to_contain_text("07-01 05:45")
