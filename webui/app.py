"""Put the tabs together as one web application."""

from importlib.resources import files

import gradio as gr
from fastapi import FastAPI
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from core.locale import text
from webui.chat_tab import ChatTab
from webui.context import Context
from webui.data_tab import DataTab
from webui.evaluate_tab import EvaluateTab
from webui.export_tab import ExportTab
from webui.guard import Guard
from webui.markup import STATIC, html, render
from webui.runs_tab import RunsTab
from webui.theme import theme
from webui.train_tab import TrainTab
from webui.wiring import RAW

UPLOAD_LIMIT = "4gb"
_HOUR = 3600


def create_app(context: Context) -> FastAPI:
    page, routes = _page(context)
    # Gradio's queue looks for work a thousand times a second, which slows a run on the same cores. No event uses it.
    page._queue.sleep_when_free = page._queue.progress_update_sleep_when_free = 1.0
    app = FastAPI(routes=[*routes], openapi_url=None)
    app.add_middleware(Guard)
    app.mount("/tuneboard/plotly", StaticFiles(directory=str(files("plotly") / "package_data")))
    app.mount("/tuneboard", StaticFiles(directory=STATIC))
    return gr.mount_gradio_app(
        app,
        page,
        "/",
        theme=theme(),
        css_paths=[STATIC / f"{name}.css" for name in ("page", "panels", "data", "results")],
        favicon_path=str(STATIC / "icon.svg"),
        footer_links=[],
        run_history=False,
        ssr_mode=False,
        enable_monitoring=False,
        max_file_size=UPLOAD_LIMIT,
    )


def _page(context: Context) -> tuple[gr.Blocks, list[Route]]:
    def tab(name: str) -> gr.Tab:
        made = gr.Tab(text(f"app.tabs.{name}"), id=name, elem_id=f"tab-{name}")
        made.select(None, js=f"() => window.tuneboard.entered('{name}')")
        return made

    with gr.Blocks(
        title=text("app.title"), fill_width=True, analytics_enabled=False, delete_cache=(_HOUR, _HOUR)
    ) as page:
        html(render("parts.header", context.machine), elem_id="header")
        with gr.Tabs(elem_id="tabs", overflow_behavior="wrap"):
            with tab("train"):
                train = TrainTab(context)
            with tab("data") as data_tab:
                data = DataTab(context, data_tab, train.form)
            with tab("runs"):
                runs = RunsTab(context)
            with tab("evaluate") as evaluate_tab:
                evaluate = EvaluateTab(context, evaluate_tab)
            with tab("chat") as chat_tab:
                chat = ChatTab(context, chat_tab)
            with tab("export") as export_tab:
                export = ExportTab(context, export_tab)
        for event, fill in ((runs.panel.clone, train.clone), (runs.panel.further, train.go_on_from)):
            event(fill, None, [*train.config_outputs, *train.form.feedback], **RAW)
        train.restore_on(page).then(None, js="() => import('/tuneboard/page.js').then((page) => page.open())")
    return page, data.routes + runs.routes + evaluate.routes + chat.routes + export.routes
