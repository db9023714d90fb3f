import re
import shutil
import zipfile

from playwright.sync_api import expect

from tests.driving import evaluation_of, export_here, launching_here, until, work


def test_one_job_a_click_a_new_folder_and_downloads_of_only_what_was_written(run, workspace, visit, dashboard):
    folder = workspace.path / "exports" / "old"
    export_here(run, folder, 75, format="adapter")
    page = visit(f"{dashboard.url}/?tab=export")
    target, cards = page.locator("#export-form").get_by_label("Folder"), page.locator("#export section")
    expect(target).to_have_value(re.compile("^exports/taught"))
    first = target.input_value()
    page.locator("#export-start").click()
    expect(target).to_have_value(f"{first}-v2")
    with page.expect_response(lambda response: response.request.method == "POST" and "gradio_api" in response.url):
        page.locator("#export-start").click()

    old = cards.filter(has_text="Adapter ·")
    old.get_by_text("Result, and how to load it").click()
    expect(cards.first).to_contain_text("Verified")
    expect(old.locator("pre")).to_be_visible()
    expect(old.locator("pre")).to_contain_text(str(folder))
    until(lambda: not run.is_busy())
    assert len(run.jobs()) == 2
    with page.expect_download() as download:
        old.get_by_role("link", name="Download").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            f"old/{file.name}": file.read_bytes() for file in folder.iterdir()
        }

    link = f"{dashboard.url}/{old.get_by_role('link', name='Download').get_attribute('href')}"
    shutil.rmtree(folder)
    expect(old).to_contain_text("are no longer in")
    export_here(run, folder, format="adapter")
    expect(cards.last).to_contain_text("have been changed or replaced")
    expect(cards.last.get_by_role("link", name="Download")).to_have_count(0)
    response = page.request.get(link)
    assert (response.status, "changed or replaced" in response.text()) == (404, True)


def test_a_second_click_on_evaluate_starts_no_twin(run, workspace, visit, dashboard):
    page = visit(f"{dashboard.url}/?tab=evaluate")
    expect(page.locator("#evaluate")).to_contain_text("Not evaluated yet")
    with launching_here():  # It stays live until `work` is called.
        first = evaluation_of(workspace, run, baselines=None)  # as the page asks for it
    expect(page.locator("#evaluate")).not_to_contain_text("Not evaluated yet")
    with page.expect_response(lambda response: "gradio_api" in response.url and "predict" in response.url):
        page.locator("#evaluate-start").click()
    assert run.jobs() == [first]
    work(first)
    with page.expect_file_chooser():  # The held-out rows are too few, so the verdict offers a way to more.
        page.get_by_role("button", name="Choose a file").click()
