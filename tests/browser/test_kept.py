"""What is typed in the notes, in Chat and in the other forms is never lost, and never reaches another user."""

import pytest
from peft import PeftModel
from playwright.sync_api import expect
from transformers import AutoModelForCausalLM

from core.runs.notes import LONGEST_NOTES, write_notes
from core.scheduler import control
from tests.browser.acting import MARKUP, press
from tests.browser.dashboards import Dashboard
from tests.browser.login import log_in, users_file
from tests.driving import train_here, until
from tests.tiny import greedy, write_jsonl


@pytest.fixture
def dashboard(workspace, model, tmp_path_factory):
    users = users_file(tmp_path_factory, "ana", "bob")
    with Dashboard("--allow", model, "--users", users) as dashboard:
        yield dashboard


def open_tab(page, name):
    page.locator(f"#tab-{name}-button").click()


def is_refused(page, button, words):
    button.click()
    expect(page.locator("#offline [data-not-done]")).to_be_visible()
    expect(page.locator("#offline")).to_contain_text(words, use_inner_text=True)


def test_notes_and_forms_outlive_a_reload_the_dashboard_and_the_login(run, visit, dashboard, workspace):
    page = visit(f"{dashboard.url}/?tab=evaluate", log_in)
    notes = page.get_by_label("Notes", exact=True)
    state = page.locator("[data-part=notes-state] :visible")
    data = page.locator("#evaluate-form").get_by_label("Data")
    samples = page.locator("#evaluate-field-max_samples input")
    folder = page.locator("#export-form").get_by_label("Folder")

    def stored():
        return run.read_record().notes

    # The forms, and a note that has only just been typed.
    data.fill("example:sums")
    page.locator("details:has(#evaluate-field-max_samples) > summary").click()
    samples.fill("seven")
    open_tab(page, "export")
    expect(folder).to_have_value("exports/taught")
    page.get_by_label("GGUF", exact=True).click()
    expect(folder).to_have_value("exports/taught-gguf")
    folder.fill("exports/mine")
    # Gradio reports a change a few frames later, which only a script is quick enough to reload within.
    page.wait_for_function("Object.values(sessionStorage).some((kept) => kept.includes('exports/mine'))")
    page.reload()
    expect(page.get_by_label("GGUF type")).to_be_visible()
    expect(folder).to_have_value("exports/mine")
    open_tab(page, "runs")
    notes.click()
    expect(notes).to_be_editable()
    notes.press_sequentially("first ")
    expect(state).to_have_text("Saved")
    notes.press_sequentially("try")
    page.reload()
    until(lambda: stored() == "first try")
    expect(notes).to_have_value("first try")
    open_tab(page, "evaluate")
    expect(data).to_have_value("example:sums")
    expect(samples).to_have_value("seven")

    # The dashboard is down, the tab is closed, and someone else edits meanwhile.
    open_tab(page, "runs")
    dashboard.kill()
    notes.fill("first try\nfrom ana")
    expect(state).to_contain_text("Not saved yet")
    is_refused(page, page.get_by_role("button", name="Log out ana"), "not answering")
    page.close()
    write_notes(run, "first try\nfrom bob", "first try")
    dashboard.start()
    page = visit(f"{dashboard.url}/?tab=export")
    until(lambda: stored() == "first try\nfrom bob\nfrom ana")

    # The login ends. The next user of the tab gets nothing, and saves nothing in the last one's name.
    notes = page.get_by_label("Notes", exact=True)
    folder = page.locator("#export-form").get_by_label("Folder")
    expect(folder).to_have_value("exports/taught")
    folder.fill("exports/anas")
    open_tab(page, "runs")
    expect(notes).to_have_value(stored())
    page.context.clear_cookies()
    notes.fill("ana's alone")
    page.on("dialog", lambda dialog: dialog.accept())
    is_refused(page, page.get_by_role("button", name="Delete"), "login has ended")
    open_tab(page, "export")
    is_refused(page, page.locator("#export-start"), "login has ended")
    other_tab = visit(None, lambda tab: log_in(tab, "bob"))
    expect(page.get_by_role("button", name="Log out bob")).to_be_visible()
    other_tab.close()
    expect(folder).to_have_value("exports/taught")
    assert stored() == "first try\nfrom bob\nfrom ana" and run.jobs() == []
    press(page, "Log out bob")
    log_in(page)
    until(lambda: stored() == "ana's alone")
    open_tab(page, "export")
    expect(folder).to_have_value("exports/anas")

    # Notes that are refused stay, even once their run is gone.
    open_tab(page, "runs")
    expect(notes).to_have_value("ana's alone")
    notes.fill(MARKUP + "x" * LONGEST_NOTES)
    expect(page.locator("[data-part=notes-refusal]")).to_contain_text("too long")
    control.delete(run, workspace)
    expect(page.locator("[data-part=stranded] pre")).to_contain_text(MARKUP)
    press(page, "Discard them")
    expect(page.locator("[data-part=stranded] pre")).to_have_count(0)


@pytest.mark.slow
def test_each_tab_keeps_its_chat_and_is_answered_by_its_own_weights(
    run, visit, dashboard, workspace, config, model, tmp_path
):
    rows = [{"Box": str(number), "Thing": "sky", "Colour": "blue"} for number in range(8)]
    columns = {"prompt": ["Box", "Thing"], "response": "Colour"}
    table = {"dataset": str(write_jsonl(tmp_path / "table.jsonl", rows)), "columns": columns}
    joined = train_here(workspace, config | table | {"max_steps": 1, "run_name": "joined"})
    question = "Box 77 is for SKY"
    page = visit(f"{dashboard.url}/?tab=chat&run={run.read_record().id}", log_in)
    other = visit(f"{dashboard.url}/?tab=chat&run={joined.read_record().id}")
    message = page.locator(".tb-compose textarea")
    tuned = page.locator("[data-model=tuned] .assistant")
    limit = page.locator("#chat-settings [name=max_new_tokens]")

    expect(other.locator(".tb-prompt-layout pre")).to_have_text("Box: …\nThing: …")
    press(other, "Use the layout")
    other.keyboard.type("7")
    expect(other.get_by_label("Message")).to_have_value("Box: 7\nThing: ")
    expect(page.locator(".tb-prompt-layout")).to_have_count(0)

    # Both ask at once.
    for tab in (page, other):
        tab.locator("#chat-settings [name=max_new_tokens]").fill("4")
        tab.get_by_label("Message").fill(question)
    for tab in (page, other):
        press(tab, "Send")
    expect(tuned).to_have_text("blue")
    others = other.locator("[data-model=tuned] .assistant")
    expect(others).to_have_attribute("data-note", "(cut off)")
    adapted = PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(model), joined.path)
    assert others.inner_text().strip().rstrip("\ufffd") == greedy(model, question, 4, adapted)[0].rstrip("\ufffd")
    other.close()

    # A dashboard that is down, a restart, another language, and other weights.
    dashboard.kill()
    message.fill("unsent")
    is_refused(page, page.get_by_role("button", name="Send"), "not answering")
    expect(message).to_have_value("unsent")
    dashboard.start()
    open_tab(page, "evaluate")
    page.locator("#evaluate-form").get_by_label("Weights").click()
    page.get_by_role("option", name="Checkpoint of step 75").click()
    open_tab(page, "chat")
    expect(tuned).to_have_attribute("data-source", "taught")
    expect(page.locator("[data-model=tuned] .tb-source-change")).to_contain_text("taught, step 75")
    with page.expect_navigation():
        page.get_by_label("Language").select_option("ru")
    expect(page.locator("[data-model=tuned] .tb-source-change")).to_contain_text("75")
    expect(tuned).to_have_text("blue")
    expect(message).to_have_value("unsent")
    expect(limit).to_have_value("4")

    # A refusal leaves the text, and the new weights are sent none of the old ones' turns.
    limit.fill("many")
    with page.expect_request("**/chat/reply") as sent:
        message.press("Enter")
    assert (sent.value.post_data_json["weights"], len(sent.value.post_data_json["messages"])) == ("75", 1)
    expect(page.locator("#chat [data-part=refusal]")).to_contain_text("many")
    expect(message).to_have_value("unsent")
    expect(page.locator("[data-model=tuned] .user")).to_have_count(1)

    page.context.clear_cookies()
    page.reload()
    log_in(page, "bob")
    expect(page.locator("#chat [role=status]")).to_contain_text("Nothing is loaded")
    assert (message.input_value(), limit.input_value(), tuned.count()) == ("", "", 0)
