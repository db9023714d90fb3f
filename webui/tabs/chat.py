"""The Chat tab: a run beside its base or another model. The page keeps the conversations, and a process the models."""

import json
from dataclasses import dataclass
from typing import Any

import gradio as gr
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from core.config.access import Access
from core.config.check import validated
from core.config.declaration import AUTO, declared
from core.config.families import family_of
from core.config.job_options import ChatOptions
from core.config.options import Options
from core.data.conversation import read_tools
from core.data.examples import fill_placeholders
from core.data.rows import UnusableRow
from core.locale import text
from core.model.forecast import known_config
from core.problems import Problem, UserError, localize
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.stored import stored_options
from webui.components.against_picker import AgainstPicker
from webui.components.model_picker import ModelPicker
from webui.components.panels import OTHER_USER, Payload, is_another_users, json_route, live_panel
from webui.context import Context
from webui.markup import collect_problems, html, render

_SETTINGS = ("temperature", "top_p", "top_k", "repetition_penalty", "max_new_tokens", "seed")


@dataclass(frozen=True)
class _Side:
    """What the page shows of a model before it is loaded."""

    name: str
    system: str = ""  # the system prompt that it is given while the box is empty
    takes_images: bool = False
    layouts: tuple[str, ...] = ()  # of its prompts, if they were made of several columns
    generates: bool = True
    has_base: bool = False  # Its base model can answer too.


class ChatTab:
    def __init__(self, context: Context, tab: gr.Tab) -> None:
        self._context = context
        self._process = context.chat
        self.routes = [
            json_route("chat/status", self._status),
            json_route("chat/about", self._about),
            json_route("chat/load", self._load),
            json_route("chat/unload", self._unload),
            Route("/tuneboard/chat/reply", self._reply, methods=["POST"]),
        ]
        options = declared(ChatOptions)
        with gr.Row(elem_classes="split"):
            with gr.Column(scale=3, elem_classes="card", elem_id="chat-form"):
                self._picker = ModelPicker(context, "chat", any_model=True)
                self._against = AgainstPicker(context, "chat")
                html(render("chat.settings", options["default_system"], [options[name] for name in _SETTINGS]))
            with gr.Column(scale=8):
                live_panel("chat", render("chat.skeleton"))
        self._against.wire(self._picker, self._picker.wire(tab))

    def _status(self, payload: Payload) -> dict[str, Any]:
        loaded = self._process.loaded
        is_chosen = bool(loaded and loaded.label == _label(payload))
        return {"slots": {"status": render("chat.status", loaded, self._process.unload_reason, is_chosen)}}

    def _about(self, payload: Payload) -> dict[str, Any]:
        """Which panes answer for the choice, under which names, and how they are prompted."""
        chosen = self._chosen_side(payload["run"])
        against = self._against_side(payload.get("against"))
        sides = [chosen, against] if against else [chosen]
        if against or chosen.has_base:
            panes = ["base", "tuned"]
        else:
            panes = ["tuned" if self._context.run(payload["run"]) else "base"]
        systems = {side.system for side in sides if side.generates} or {""}
        layouts = dict.fromkeys(layout for side in sides for layout in side.layouts)
        return {
            "name": chosen.name,
            "againstName": against and against.name,
            "panes": panes,
            "system": systems.pop() if len(systems) == 1 else text("chat.own_system"),
            "generates": any(side.generates for side in sides),
            "sees": any(side.takes_images for side in sides),
            "slots": {"layout": render("chat.layouts", list(layouts))},
        }

    def _chosen_side(self, chosen: str) -> _Side:
        with collect_problems():
            run = self._context.run(chosen)
            return _run_side(run) if run else _model_side(chosen, self._context.access)
        return _Side(chosen)

    def _against_side(self, chosen: object) -> _Side | None:
        """One that cannot be used is shown as it was typed. A message to it is refused, with the reason."""
        with collect_problems():
            if not (against := self._against.model_ref(chosen)):
                return None
            if not against.run:
                return _model_side(str(chosen), self._context.access)
            return _run_side(against.run, against.step)
        return _Side(str(chosen))

    def _model_refs(self, payload: Payload) -> tuple[ModelRef, ModelRef | None]:
        """The chosen model, and what it is compared with if that is not its base."""
        loaded = self._process.loaded
        if loaded and loaded.label == _label(payload):
            return loaded.model_ref, loaded.against
        model_ref = self._picker.model_ref(payload.get("run"), payload.get("weights"))
        against = self._against.model_ref(payload.get("against"))
        for one in filter(None, (model_ref, against)):
            one.require_answers()
        return model_ref, against

    def _load(self, payload: Payload) -> dict[str, Any]:
        with collect_problems() as problems:
            model_ref, against = self._model_refs(payload)
            self._process.switch_to(model_ref, _label(payload), against)
        return {"refusal": _in_words(problems)}

    def _unload(self, payload: Payload) -> dict[str, Any]:
        with collect_problems() as problems:
            self._process.unload(_label(payload))
        return {"refusal": _in_words(problems)}

    async def _reply(self, request: Request) -> Response:
        """One pane's answer. It comes from the weights that the request names, which are loaded if need be."""
        if is_another_users(request):
            return Response(status_code=OTHER_USER)
        payload = await request.json()
        with collect_problems() as problems:
            settings = {key: value or None for key, value in payload["settings"].items()}
            tools = _tools(settings.pop("tools", None))
            options = validated(ChatOptions, settings)
            model_ref, against = await run_in_threadpool(self._model_refs, payload)
            system = [{"role": "system", "content": options.default_system}] if options.default_system else []
            completion = options.model_dump(include=set(_SETTINGS) - {"max_new_tokens"}) | {
                "model": payload["model"],
                "messages": system + payload["messages"],
                "tools": tools,
                "max_tokens": None if options.max_new_tokens == AUTO else options.max_new_tokens,
                "stream": True,
            }
            answer = self._process.relay(model_ref, _label(payload), completion, against)
            return StreamingResponse(answer, media_type="text/event-stream")
        return JSONResponse({"error": {"message": _in_words(problems)}})


def _run_side(run: RunFolder, step: int | None = None) -> _Side:
    record = run.read_record()
    options = stored_options(run)
    return _Side(
        name=text("chat.source_step", name=record.name, step=step) if step else record.name,
        system=fill_placeholders(options.default_system or "", options),
        takes_images=record.family_spec.takes_images,
        layouts=tuple(record.prompt_layouts),
        generates=options.stage_spec.generates,
        has_base=options.stage_spec.generates,
    )


def _model_side(name: str, access: Access) -> _Side:
    named = Options.partial(model_name_or_path=access.model(name))
    return _Side(name, takes_images=family_of(known_config(named)).takes_images)


def _tools(typed: str | None) -> list[dict[str, Any]] | None:
    try:
        return read_tools((typed or "").strip() or None) or None
    except UnusableRow as error:
        raise UserError(Problem("bad_conversation", "tools", reason=error.reason)) from None


def _in_words(problems: list[Problem]) -> str:
    return " ".join(part for problem in problems for part in localize(problem))


def _label(payload: Payload) -> str:
    return json.dumps([payload.get("run"), payload.get("weights"), payload.get("against")])
