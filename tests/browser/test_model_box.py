"""The model box searches as one types, against a stand-in for the Hub on loopback."""

import pytest
from playwright.sync_api import expect

from tests.browser.acting import MARKUP, press, yaml_has
from tests.browser.dashboards import Dashboard
from tests.mock_hub import TOKEN, mock_hub, put_in_cache, use_hub


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with mock_hub() as hub:
        use_hub(monkeypatch, hub.url, tmp_path / "hf")
        put_in_cache(tmp_path / "hf" / "hub", "mine/llama-cached")
        yield hub


@pytest.fixture
def dashboard(workspace, hub):
    with Dashboard(fresh=True) as dashboard:
        yield dashboard


def test_a_model_is_found_and_picked_by_keyboard_and_on_a_phone(visit, hub, workspace):
    page = visit()
    replies = []
    page.on("requestfinished", lambda request: request.url.endswith("train/models") and replies.append(request))
    model = page.get_by_label("Model", exact=True)
    options = page.locator("#model-list").get_by_role("option")
    popup = page.locator(".tb-popup")
    press(page, "Try the example")
    yaml_has(page, "dataset:")

    model.fill("llama")
    expect(options.last).to_contain_text("acme/llama-private Private")
    expect(options.first).to_contain_text("mine/llama-cached Downloaded")
    expect(options.filter(has_text="70B")).to_contain_text("Gated Too large 70.6B")
    expect(options.filter(has_text="no/")).to_have_count(0)
    for key in ("ArrowUp", "ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(model).to_have_attribute("aria-activedescendant", options.first.get_attribute("id"))
    page.keyboard.press("Enter")
    yaml_has(page, "model_name_or_path: mine/llama-cached")
    expect(popup).to_be_hidden()
    expect(model).to_be_focused()
    expect(page.locator("#plan")).to_contain_text("GiB")
    assert replies and not any(TOKEN in request.response().text() for request in replies)

    # What is typed stays, unless a model is picked.
    for key in ("Escape", "Enter", "Tab"):
        model.fill("open/llama")
        expect(options.first).to_contain_text("open/llama-small")
        page.keyboard.press(key)
        expect(popup).to_be_hidden()
        expect(model).to_have_value("open/llama")
    for typed in (MARKUP, "/srv/clients/acme"):
        model.fill(typed)
        expect(popup).to_contain_text("the Hub is not searched")
        page.keyboard.press("Escape")
    (workspace.path / "clients").mkdir()
    model.fill("clients/mistyped")
    yaml_has(page, "clients/mistyped")
    with page.expect_response("**/train/estimate"):
        page.keyboard.press("Enter")
    assert not any("clients" in path or "img" in path for path, _ in hub.requests)

    page.set_viewport_size({"width": 430, "height": 800})
    press(page, "Suggested models")
    expect(options.filter(has_text="Qwen3.5-0.8B")).to_have_count(1)
    model.fill("llama")
    longest = options.filter(has_text="width-of-a-phone")
    expect(longest).to_be_attached()
    for selector in ("html", "#model-list"):
        assert page.locator(selector).evaluate("element => element.scrollWidth <= element.clientWidth")
    longest.click()
    yaml_has(page, "width-of-a-phone")
    page.reload()
    expect(model).to_have_value("open/llama-large-with-a-name-that-goes-on-well-beyond-the-width-of-a-phone")
