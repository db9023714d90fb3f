"""The ASGI application: the login, the HTTP API and each language's page, behind the guard."""

from importlib.resources import files

import gradio as gr
from fastapi import FastAPI
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from webui.context import Context
from webui.markup import STATIC
from webui.server.api import create_api
from webui.server.gradio_internals import slow_down_idle_queue, upload_folder
from webui.server.guard import Guard
from webui.server.languages import LanguageMiddleware, Pages
from webui.server.login import Login
from webui.server.owner import OwnerGate
from webui.server.page import build_page
from webui.server.proxy import PrefixMiddleware, Proxy, WithPrefix
from webui.server.relative_page import PLACEHOLDER_ROOT, RelativePage
from webui.server.uploads import UploadLimits
from webui.theme import theme

_STYLESHEETS = (
    "colours",
    "page",
    "groups",
    "panels",
    "train",
    "runs",
    "packs",
    "data",
    "rows",
    "cures",
    "suspects",
    "results",
    "evaluate",
    "judge",
    "classification",
    "predict",
    "make",
    "corrections",
    "doctor",
)
_NO_PROXY = Proxy()


def create_app(context: Context, proxy: Proxy = _NO_PROXY, uploads_total: int = 2**35) -> Starlette:
    pages = Pages(lambda: _page_app(context))
    login = Login(context.users) if context.users else None
    routes = [
        *(login.routes if login else []),
        Mount("/api", create_api(context), middleware=[Middleware(WithPrefix)]),
        Mount("", pages),
    ]
    upload_folders = (context.workspace.uploads_dir, upload_folder())
    uploads = UploadLimits(context.upload_bytes, uploads_total, upload_folders)
    middleware = [
        Middleware(PrefixMiddleware, proxy),
        Middleware(LanguageMiddleware),
        Middleware(Guard, login or OwnerGate(proxy), proxy, uploads),
        Middleware(RelativePage),
    ]
    return Starlette(routes=routes, middleware=middleware, lifespan=pages.lifespan)


def _page_app(context: Context) -> FastAPI:
    """The page in the current language, with its own routes and static files."""
    page, routes = build_page(context)
    slow_down_idle_queue(page)
    app = FastAPI(routes=[*routes], openapi_url=None)
    app.mount("/tuneboard/plotly", StaticFiles(directory=str(files("plotly") / "package_data")))
    app.mount("/tuneboard", StaticFiles(directory=STATIC))
    return gr.mount_gradio_app(
        app,
        page,
        "/",
        root_path=PLACEHOLDER_ROOT,
        theme=theme(),
        css_paths=[STATIC / f"{name}.css" for name in _STYLESHEETS],
        favicon_path=str(STATIC / "icon.svg"),
        footer_links=[],
        run_history=False,
        ssr_mode=False,
        enable_monitoring=False,
        max_file_size=context.upload_bytes,
    )
