"""Build the page: the header and the tabs, and the events that cross between tabs."""

import json
from typing import Any

import gradio as gr
from starlette.routing import Route

from core.locale import LANGUAGES, text
from webui.components import option_search
from webui.components.chat_model_picker import chat_models_route
from webui.components.doctor import doctor_routes
from webui.components.panels import Payload, import_script, json_route, live_panel
from webui.context import Context, current_user
from webui.markup import render
from webui.tabs.chat import ChatTab
from webui.tabs.data import DataTab
from webui.tabs.evaluate import EvaluateTab
from webui.tabs.export import ExportTab
from webui.tabs.predict import PredictTab
from webui.tabs.runs import RunsTab
from webui.tabs.train import TrainTab

_HOUR = 3600


def build_page(context: Context) -> tuple[gr.Blocks, list[Route]]:
    """The page in the current language, and the routes that its scripts call."""
    page = gr.Blocks(title=text("app.title"), fill_width=True, analytics_enabled=False, delete_cache=(_HOUR, _HOUR))
    with page:
        live_panel("header", render("parts.header", context.machine, LANGUAGES) + render("doctor.dialog"))
        with gr.Tabs(elem_id="tabs", overflow_behavior="wrap"):
            with _tab("train"):
                train = TrainTab(context)
            with _tab("data"):
                data = DataTab(context)
            with _tab("runs"):
                runs = RunsTab(context)
            with _tab("evaluate") as evaluate_tab:
                evaluate = EvaluateTab(context, evaluate_tab)
            with _tab("predict") as predict_tab:
                predict = PredictTab(context, predict_tab)
            with _tab("chat") as chat_tab:
                chat = ChatTab(context, chat_tab)
            with _tab("export") as export_tab:
                export = ExportTab(context, export_tab)

        _open_with_kept_values(page, [*evaluate.form.inputs, *export.kept_inputs])
    routes = [json_route("visitor", _visitor), json_route("find_option", option_search.search)]
    routes += [*doctor_routes(context), chat_models_route(context)]
    tabs = (train, data, runs, evaluate, predict, chat, export)
    return page, routes + [route for tab in tabs for route in tab.routes]


def _tab(name: str) -> gr.Tab:
    tab = gr.Tab(text(f"app.tabs.{name}"), id=name, elem_id=f"tab-{name}")
    tab.select(None, js=f"() => window.tuneboard.entered('{name}')")
    return tab


def _open_with_kept_values(page: gr.Blocks, fields: list[Any]) -> None:
    """Have the browser keep these fields' values. They are put back before a tab opens, since that reads them."""
    script = import_script("page")
    layout = json.dumps([field.get_block_name() for field in fields])
    restored = page.load(None, fields, fields, js=f"(...all) => {script}.then((page) => page.restore({layout}, all))")
    restored.then(None, js=f"() => {script}.then((page) => page.open())")
    changes = [field.change for field in fields]
    gr.on(changes, None, fields, js=f"(...all) => {script}.then((page) => page.keepFields({layout}, all))")


def _visitor(_: Payload) -> dict[str, Any]:
    user = current_user.get()
    return {"user": user, "slots": {"visitor": render("parts.logout_button", user)}}
