"""The route behind the picker of a teacher or a judge. See `templates/chat_model.html` and `static/chat_model.js`."""

from typing import Any

from starlette.routing import Route

from core.lazy import Lazy
from core.model.suggestions import suggested_teachers
from core.runs.record import State
from webui.components.panels import Payload, json_route
from webui.context import Context
from webui.markup import collect_problems, render_problems

_CHAT_MODELS_AT = Lazy(".inference.endpoint.listing:chat_models_at")  # Most dashboards never need openai.


def chat_models_route(context: Context) -> Route:
    def find(payload: Payload) -> dict[str, Any]:
        """The names to offer here, or at a named endpoint. Of the latter, only a lone one is suggested."""
        if not payload.get("url"):
            finished = (record for record in context.workspace.records() if record.state == State.FINISHED)
            models = suggested_teachers(context.machine)
            runs = [record.name for record in finished if record.stage_spec.generates]
            return {"names": [*models, *runs], "suggested": models[0], "trouble": ""}
        names = []
        with collect_problems() as problems:
            names = _CHAT_MODELS_AT(context.access.endpoint(str(payload["url"]), "teacher_url"))
        suggested = names[0] if len(names) == 1 else ""
        return {"names": names, "suggested": suggested, "trouble": render_problems(problems, "warning")}

    return json_route("chat_models", find)
