from playwright.sync_api import expect

from tests.browser.acting import MARKUP, press
from tests.driving import evaluate_here, predict_here, train_here
from tests.tiny import THINGS, make_encoder, write_jsonl


def test_corrections_survive_a_reload_and_start_a_run(workspace, visit, dashboard):
    folder = workspace.path / "files"
    folder.mkdir(parents=True)
    config = {"stage": "classify", "model_name_or_path": str(make_encoder(folder / "bert")), "max_steps": 1}
    run = train_here(workspace, config | {"dataset": str(write_jsonl(folder / "things.jsonl", THINGS))})
    unknown = [{"prompt": f"A box for {thing}", "response": "gold"} for thing in ("RINGS", "COINS")]
    evaluate_here(workspace, run, eval_dataset=str(write_jsonl(folder / "test.jsonl", unknown)))
    predict_here(run, write_jsonl(folder / "new.jsonl", [{"prompt": "A new box"}]), folder / "out.jsonl")

    page = visit(f"{dashboard.url}/?tab=evaluate&run={run.read_record().id}")
    first, second = (page.locator("#evaluate [data-correct]").nth(index) for index in (0, 1))
    first.get_by_role("button", name="Teach the reference").click()
    second.get_by_role("button", name="Other answer…").click()
    second.get_by_role("combobox").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(second).to_contain_text(f"New label: {MARKUP}")
    page.reload()
    expect(page.locator("#evaluate")).to_contain_text("Retrain with 2 corrections")
    second.get_by_role("button", name="Undo").click()
    expect(page.locator("#evaluate")).to_contain_text("Retrain with 1 correction")

    page.get_by_role("tab", name="Predict").click()
    press(page, "Least sure", "#predict")
    press(page, "Confirm", "#predict")
    press(page, "Retrain with 2 corrections", "#predict")
    expect(page.locator("#runs")).to_contain_text("repeats things-1 on the corrected data")
