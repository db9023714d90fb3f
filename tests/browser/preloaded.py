"""Importing this does what each dashboard would do first, in the process from which they are forked."""

import gc
from importlib import import_module

from core.data.language import language_of
from webui.server.main import prepare_gradio

gc.disable()
prepare_gradio()
for name in ("core.cli", "core.serve.http_server", "webui.server.app", "tests.browser.dashboards"):
    import_module(name)
templates = import_module("webui.markup")._templates
for name in templates.list_templates():
    templates.get_template(name)
language_of(["This loads the model."])
gc.freeze()
gc.enable()
