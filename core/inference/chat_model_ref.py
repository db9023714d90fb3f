"""The teacher or the judge that a job's options name: finding it at the start, and opening it in the worker."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from core.config.access import Access
from core.config.endpoint_options import EndpointOptions
from core.endpoints import Endpoint
from core.gpus import CPU
from core.inference.chat_model import ChatModel
from core.lazy import Lazy
from core.model.source import read_model_config
from core.problems import Problem, UserError
from core.runs.lineage import run_model_at
from core.runs.model_ref import ModelRef
from core.runs.record import DeviceRequest
from core.runs.workspace import Workspace
from core.scheduler.queue import devices_wanted

Role = Literal["teacher", "judge", "rejected"]  # The last gives the rejected answers of preference pairs.
_LOAD_LOCAL = Lazy(".inference.local_chat_model:LocalChatModel")  # torch
_OPEN_ENDPOINT = Lazy(".inference.endpoint.model:EndpointModel")  # openai takes most of a second to import.


@dataclass(frozen=True)
class ChatModelRef:
    """The options `<role>_model` and `<role>_url`."""

    role: Role
    model: str
    url: str | None = None
    trust_remote_code: bool = False

    @staticmethod
    def of(options: Any, role: Role) -> "ChatModelRef":
        model = getattr(options, f"{role}_model")
        if not model:
            raise UserError(Problem("chat_model_missing", f"{role}_model", key=f"{role}_model"))
        return ChatModelRef(role, model, getattr(options, f"{role}_url"), getattr(options, "trust_remote_code", False))

    @property
    def endpoint(self) -> Endpoint | None:
        return Endpoint.parse(self.url, f"{self.role}_url") if self.url else None

    @property
    def name(self) -> str:
        """A run's name, a folder's last part, or the name as it was given."""
        if self.url or not Path(self.model).is_absolute():
            return self.model
        run = run_model_at(self.model, self._field)
        return run.name if run else Path(self.model).name

    def located(self, workspace: Workspace, access: Access) -> "ChatModelRef":
        """Refuse what cannot answer. Store the result's `model`: of a run's id it is the folder.

        The options must have passed `Access.locate`. An endpoint is not asked anything.
        """
        if endpoint := self.endpoint:
            access.endpoint(endpoint.url, f"{self.role}_url")
            endpoint.key()
            return self
        model = self.model
        checkpoint = re.fullmatch(r"(.+)/(checkpoint-\d+)/?", model)
        if not Path(model).is_absolute() and (checkpoint or "/" not in model):
            try:
                run = workspace.find(checkpoint[1] if checkpoint else model)
            except UserError as error:
                if checkpoint or error.problems[0].code == "run_ambiguous":
                    raise
                raise UserError(Problem("chat_model_unknown", self._field, name=model, role=self.role)) from None
            model = str(access.path(run.path / checkpoint[2] if checkpoint else run.path, self._field))
        located = replace(self, model=model)
        model_ref = located.model_ref(access)
        architectures = () if model_ref.run else read_model_config(model_ref.options).get("architectures") or ()
        is_classifier = any(name.endswith("Classification") for name in architectures)
        if is_classifier or not (model_ref.options.stage_spec.generates and model_ref.family.generates):
            raise UserError(Problem("chat_model_mute", self._field, name=located.name))
        return located

    def model_ref(self, access: Access | None = None) -> ModelRef:
        """Of a model or a run here."""
        run = run_model_at(self.model, self._field, access)
        return run or ModelRef.of_model(self.model, self.trust_remote_code, access)

    def wants(self) -> DeviceRequest | None:
        """For the job's record: one GPU for a model here. An endpoint waits for nothing, and nor does a CPU."""
        if self.url:
            return None
        wanted = devices_wanted(self.model_ref().options.model_copy(update={"gpu_ids": None}), 1)
        return None if wanted["among"] == [CPU] else wanted

    def open(
        self,
        limits: EndpointOptions | None = None,
        cap: int | None = None,
        on_pause: Callable[[], object] = bool,
    ) -> ChatModel:
        """Load the model, or make the endpoint's client.

        No request is sent that could take the tokens over `cap`.
        `on_pause` is called when a busy endpoint has to be waited for long.
        """
        if self.url:
            return _OPEN_ENDPOINT(self, limits or EndpointOptions(), cap, on_pause)
        return _LOAD_LOCAL(self, cap)

    @property
    def _field(self) -> str:
        return f"{self.role}_model"
