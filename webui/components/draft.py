"""The draft between the browser, which keeps it, and the routes, which edit and read it. See `static/draft.js`."""

import base64
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from starlette.routing import Route

from core.config.check import check_draft
from core.config.draft import Draft, overridden
from core.config.families import family_of
from core.config.options import OPTIONS, Options
from core.config.yaml_text import dump_config
from core.data.sets.bundled import example_for
from core.data.sets.resolve import find_sets
from core.files import read_text
from core.model.forecast import known_config
from core.model.suggestions import default_model
from core.problems import Problem, choices_of
from core.runs.lineage import with_lineage
from core.runs.pending import stand_in
from core.runs.stored import stored_values
from webui.components.columns import with_columns
from webui.components.made_data import with_made_data
from webui.components.panels import Payload, json_route
from webui.components.task import fitted_to_task, offer_for, task_in, with_offer
from webui.components.versions import with_latest_data, with_original, with_typed_versions, with_version
from webui.context import Context, current_user
from webui.markup import collect_problems

# What would make a clone collide with its run, or would take that run's consent for granted.
_NOT_CLONED = ("run_name", "output_dir", "save_model_dir", "overwrite_output_dir", "trust_remote_code")
_ABOUT_DATA = ("upload", "made", "answer", "table", "columns")  # the edits after which the data may hold another task


def draft_route(name: str, handler: Callable[[Draft, Payload], dict[str, Any]]) -> Route:
    """A route that gets the page's draft. If another user has logged in since the page was opened, it does nothing."""

    def for_its_user(payload: Payload) -> dict[str, Any]:
        if payload["user"] != current_user.get():
            return {"otherUser": True}
        return handler(Draft(**payload["draft"]), payload)

    return json_route(name, for_its_user)


@dataclass
class Editing:
    """A draft while the page's edits are applied to it."""

    context: Context
    draft: Draft
    failed_run: str | None = None  # the id of the failed run that the draft is a clone of
    previous: Draft | None = None  # the draft that one of the edits replaced
    problems: list[Problem] = field(default_factory=list)  # of the edits themselves, such as a file that is not text

    def apply(self, edit: Payload) -> None:
        before = self.draft
        with collect_problems() as problems:
            match edit["kind"]:
                case "yaml":
                    self.draft = replace(self.draft, source=edit["source"])
                case "entry":
                    self.draft = self.draft.with_entry(edit["name"], edit["entry"])
                case "answer":
                    self.draft = self.draft.with_overrides(edit["overrides"])
                case "table":
                    self.draft = self.draft.with_table(edit["overrides"])
                case "columns":
                    self.draft = with_columns(self.draft, edit["role"], edit["columns"])
                case "upload":
                    self.draft = self.draft.with_data(edit["file"], keeps_file_options=not self._finds_data())
                case "edited":
                    self.draft = replace(self.draft, pinned=())
                case "latest":
                    self.draft = with_latest_data(self.draft, self.context)
                case "version":
                    self.draft = with_version(self.draft, self.context, edit["dataset"], edit["number"])
                case "original":  # of a dataset whose versions have been deleted
                    self.draft = with_original(self.draft, edit["dataset"], edit["entry"])
                case "made":
                    self._replace(with_made_data(self.draft, edit["job"], self.context))
                case "offer":
                    self._take_offer()
                case "example":
                    self._try_example()
                case "load":
                    self._replace(Draft(_decoded(edit["name"], base64.b64decode(edit["content"]))))
                case "clone":
                    self._clone(edit["run"])
                case "further":
                    self._train_further(edit["run"])
                case "back":
                    self._replace(Draft(**edit["draft"]))
            if edit["kind"] in ("yaml", "entry", "load"):
                self.draft = with_typed_versions(self.draft, before, self.context)
            if edit["kind"] in _ABOUT_DATA or edit.get("name") in ("dataset", "stage"):
                self.draft = fitted_to_task(self.draft, self.context)
        self.problems += problems

    def as_json(self) -> dict[str, Any]:
        """What the browser is to keep."""
        kept = {"draft": asdict(self.draft), "failedRun": self.failed_run}
        return kept | ({"previous": asdict(self.previous)} if self.previous else {})

    def _replace(self, draft: Draft) -> None:
        if self.draft.source not in (draft.source, first_draft(self.context).source):
            self.previous = self.draft
        self.draft = draft
        self.failed_run = None

    def _finds_data(self) -> bool:
        """Whether the draft's data is here. If not, as in a config from another machine, an upload stands in for it."""
        with collect_problems() as problems:
            find_sets(self.draft.options, "dataset", self.context.access)
        return self.draft.has_data and all(problem.choices for problem in problems)

    def _take_offer(self) -> None:
        task = task_in(self.draft, self.context)
        if task and (offer := offer_for(self.draft, task, self.context)):
            self._replace(with_offer(self.draft, offer))

    def _try_example(self) -> None:
        takes_images = False
        with collect_problems():
            model = check_draft({"model_name_or_path": self.draft.values.get("model_name_or_path")})
            takes_images = family_of(known_config(located(model, self.context))).takes_images
        if not (example := example_for(self.draft.options.stage, takes_images)):
            return
        tried = self.draft.with_example(example)
        if self.draft.has_data:
            self._replace(tried)
        self.draft = tried

    def _clone(self, run_id: str) -> None:
        if not (run := self.context.run(run_id)):
            return
        record = run.current_record()
        dropped = {*_NOT_CLONED, *(["auto_resume"] if record.sweep else [])}  # A sweep sets that for its trials.
        config = {key: value for key, value in stored_values(run).items() if key not in dropped}
        self._replace(Draft(dump_config(config)))
        self.failed_run = run_id if record.error else None

    def _train_further(self, run_id: str) -> None:
        """Begin a new config whose model is a run's result."""
        if not (run := self.context.run(run_id)):
            return
        record = run.read_record()
        folder = record.foreign or str(run.path)
        name_is_unambiguous = self.context.access.model(record.name) == folder
        config = {"model_name_or_path": record.name if name_is_unambiguous else folder}
        self._replace(Draft(dump_config(config | ({} if record.stage_spec.generates else {"stage": record.stage}))))


def first_draft(context: Context) -> Draft:
    model = {"model_name_or_path": default_model(context.machine)}
    return Draft(dump_config(model), suggested=model | {"stage": OPTIONS["stage"].default})


def located(options: Options, context: Context) -> Options:
    """The options with their paths absolute, and with the runs that their model builds on."""
    return stand_in(with_lineage(context.access.locate(options), context.access))


def unmended_failure(draft: Draft, run_id: object, context: Context) -> Mapping[str, Any] | None:
    """The error of the run that the draft is a clone of, until the draft changes an option that it is about."""
    run = context.run(run_id)
    if not run or not (error := run.current_record().error):
        return None
    answered = [name for choice in choices_of(error) for name in overridden(choice.overrides)]
    names = ["model_name_or_path", "dataset", error["field"], *answered]
    failed = stored_values(run)
    return error if all(draft.config.get(name) == failed.get(name) for name in names) else None


def _decoded(name: str, content: bytes) -> str:
    """A loaded file's text, in whichever encoding it was saved."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, Path(name).name)
        file.write_bytes(content)
        return read_text(file)
