"""The Train tab takes a PDF, and asks for a teacher only where the stage has one."""

from playwright.sync_api import expect

from core.shipped import EXAMPLES
from tests.browser.acting import choose_model, drop, press, yaml_has


def test_a_pdf_is_previewed_and_the_teachers_box_comes_with_its_stage(visit, model):
    page = visit()
    choose_model(page, model)
    drop(page, EXAMPLES / "handbook.pdf")
    expect(page.locator("#verdict")).to_contain_text("The Larkspur T2 is an indoor garden")
    teacher = page.locator("#train-main").get_by_label("Teacher", exact=True)
    expect(teacher).to_be_hidden()

    page.get_by_label("Learn from").focus()
    page.get_by_label("Learn from").select_option("distill")
    expect(teacher).to_be_visible()
    assert teacher.bounding_box()["y"] < page.locator("#start-bar").bounding_box()["y"]
    press(page, "Start")
    expect(page.locator("#train-form")).to_contain_text("Distillation needs a teacher.")
    teacher.fill(str(model))
    yaml_has(page, f"teacher_model: {model}")
    page.get_by_label("Learn from").select_option("pt")
    expect(teacher).to_be_hidden()
