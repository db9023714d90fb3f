"""Find an option, on the Train tab."""

from playwright.sync_api import expect

from tests.browser.acting import yaml_has


def find(page, query):
    page.locator("#groups input[type=search]").fill(query)


def expect_first(page, name):
    first = page.locator("#groups .tb-field:visible").first
    expect(first).to_have_id(f"field-{name}")
    expect(first).to_be_in_viewport(ratio=1)


def order(page):
    return page.locator("#groups [data-option]").evaluate_all("(fields) => fields.map((field) => field.id)")


def test_the_best_match_comes_first_and_one_that_is_not_shown_is_explained(visit):
    page = visit()
    hints = page.locator("#groups").get_by_role("status")
    declared_order = order(page)

    find(page, "sequence length")
    expect_first(page, "cutoff_len")
    find(page, "4-bit")
    expect_first(page, "quantization_bit")
    expect(hints).to_be_empty()
    expect(page.locator("#field-quantization_type")).to_be_hidden()
    find(page, "lr")
    expect_first(page, "learning_rate")  # though LoRA+ is declared in an earlier group
    page.keyboard.press("Tab")  # to the group
    page.keyboard.press("Tab")
    page.keyboard.type("0.002")
    yaml_has(page, "learning_rate: 0.002")

    find(page, "cuda graphs")  # also without a GPU, since the config may be for another machine
    expect_first(page, "cuda_graphs")
    find(page, "nf4")
    expect(hints).to_contain_text("“Quantization bits” is 4")
    find(page, "base_model")
    expect(hints).to_have_text("“Model” is at the top of the form.")
    find(page, "zzzz")
    expect(hints).to_have_text("No option matches those words.")
    find(page, "kl coefficient")
    expect(hints).to_have_text("“KL penalty (beta)” applies when “Learn from” is Rewards (GRPO) or Rewards (RLOO).")
    expect(page.locator("#groups .tb-field:visible")).to_have_count(0)
    page.get_by_label("Learn from").select_option(label="Rewards (GRPO)")
    expect(page.locator("#field-beta")).to_be_visible()
    expect(hints).to_be_empty()

    find(page, "")
    expect(page.locator("#groups details[open]")).to_have_count(0)
    assert order(page) == declared_order

    page.get_by_label("Language").select_option("ja")
    expect(page.locator("#field-learning_rate label")).to_have_text("学習率")
    for query, name in (("学習率", "learning_rate"), ("sequence length", "cutoff_len")):
        find(page, query)
        expect_first(page, name)
