import openpyxl
from playwright.sync_api import expect

from tests.browser.acting import MARKUP, press
from tests.tiny import THINGS


def test_a_dropped_workbook_comes_back_with_predictions(run, visit, dashboard, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Boxes of May"], [], ["id", "owner", "message"], [1, "Ana", MARKUP], [2, "Bo", None]):
        book.active.append(row)
    for number, thing in enumerate(THINGS[:4], 3):
        book.active.append([number, "Cy", thing["prompt"]])
    book.save(file := tmp_path / "boxes.xlsx")

    page = visit(f"{dashboard.url}/?tab=predict")
    form, result = page.locator("#predict-form"), page.locator("#predict")
    expect(result).to_contain_text("A file in, the same file out")
    form.locator("input[type=file]").set_input_files(file)
    expect(form).to_contain_text("Which column of boxes.xlsx should the model read?")
    form.get_by_role("button", name="Read message").click()
    expect(form.get_by_label("Prompt")).to_have_value("message")
    press(page, "Predict", "#predict-form")
    press(page, "Abort", "#predict")
    press(page, "Resume", "#predict")
    expect(result).to_contain_text("Row 5 has no prediction: the prompt is empty.")
    expect(result.locator("[data-preview=first]")).to_contain_text(MARKUP)
    press(page, "Least sure", "#predict")
    expect(result.locator("[data-preview=least_sure]")).to_be_visible()

    with page.expect_download() as download:
        result.get_by_role("link", name="Download").click()
    download.value.save_as(output := tmp_path / download.value.suggested_filename)
    sheet = openpyxl.load_workbook(output).active
    assert (output.name, sheet["A1"].value, sheet["E3"].value) == ("boxes-predicted.xlsx", "Boxes of May", "confidence")
    assert [cell.value for cell in sheet["D"][4:]] == [None, "red", "green", "blue", "black"]
