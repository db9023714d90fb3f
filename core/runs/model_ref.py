"""A reference to a model to evaluate, chat with or export: a run's result, a checkpoint, or a model without a run."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from core.config.access import Access
from core.config.declaration import AUTO
from core.config.families import Family, family_of
from core.config.options import Options
from core.config.yaml_text import read_config
from core.lazy import Lazy
from core.model.quantized_formats import quantized_by
from core.model.source import read_model_config
from core.problems import Problem, UserError
from core.runs.best import default_step
from core.runs.checkpoints import checkpoint_at, complete_checkpoints
from core.runs.folder import RunFolder
from core.runs.inputs import require_models
from core.runs.record import State
from core.runs.stored import stored_options

_from_row_template = Lazy(".data.tokens.chat_template:from_row_template")  # Start does without Jinja.


@dataclass(frozen=True)
class ModelRef:
    """`options` are the run's. For a model without a run, they hold only its name and `trust_remote_code`."""

    options: Options
    run: RunFolder | None = None
    step: int | None = None
    warnings: tuple[Problem, ...] = ()

    @staticmethod
    def of_run(run: RunFolder, step: int | None, access: Access | None = None) -> "ModelRef":
        """The run's checkpoint at `step`. Without a step: its final model, or what would be that if it ended now."""
        record = run.current_record()
        record.require_readable()
        options = stored_options(run)
        if not record.job_kind.trains:
            raise UserError(Problem("not_a_run", path=run.path))
        if access:
            access.check_model_code(options)
        if record.foreign and record.state != State.FINISHED:
            raise UserError(Problem.from_json(record.warnings[0]))
        if access and not record.waits_for:
            require_models(run, options, access)
        steps = [checkpoint.step for checkpoint in complete_checkpoints(run, weights_only=True)]
        if step is None and record.state != State.FINISHED:
            step = default_step(run)
            if not (steps and step):
                raise UserError(Problem("no_weights_yet", run=record.name))
            if step == record.chosen_step:
                return ModelRef(options, run, step)
            if step < steps[-1]:
                return ModelRef(options, run, step, (Problem("run_unfinished_best", step=step, newest=steps[-1]),))
            return ModelRef(options, run, step, (Problem("run_unfinished", step=step),))
        if step is not None and step not in steps:
            raise UserError(Problem("no_such_checkpoint", "checkpoint", step=step, steps=steps))
        return ModelRef(options, run, step)

    @staticmethod
    def of_model(name: str, trust_remote_code: bool, access: Access | None = None) -> "ModelRef":
        """A model's folder or Hub id. Its `config.json` is read, so that a wrong name is refused at once."""
        options = Options.partial(model_name_or_path=name, trust_remote_code=trust_remote_code)
        options = access.locate(options) if access else options
        read_model_config(options)
        return ModelRef(options)

    @staticmethod
    def of_job(job: RunFolder) -> "ModelRef":
        """The model that a job works on."""
        record = job.read_record()
        if record.of_run:
            return ModelRef.of_run(job.owner(), record.checkpoint)
        return ModelRef.of_model(record.model, read_config(job.config).get("trust_remote_code") == "true")

    @property
    def name(self) -> str:
        return self.run.read_record().name if self.run else self.options.model_name_or_path

    @property
    def created_at(self) -> datetime | None:
        """When the run was created. A chat template that prints today's date printed this one in training."""
        return datetime.fromisoformat(self.run.read_record().created_at) if self.run else None

    @property
    def identity(self) -> str:
        """A lasting id of a run's weights. A name or a path may later refer to other weights."""
        assert self.run
        return f"{self.run.read_record().id}:{self.step or 'final'}"

    @property
    def family(self) -> Family:
        return self.run.read_record().family_spec if self.run else family_of(read_model_config(self.options))

    @property
    def quantized_by(self) -> str | None:
        """The quantization method, such as `gptq`, if the base model comes quantized."""
        return self.run.read_record().quantized_by if self.run else quantized_by(read_model_config(self.options))

    @property
    def dtype(self) -> str:
        """The dtype that the run trained in; if that is not known, the base model's."""
        if self.options.dtype != AUTO:
            return self.options.dtype
        config = read_model_config(self.options)
        return config.get("dtype") or config.get("torch_dtype") or "float32"

    @property
    def added_tokens(self) -> list[int]:
        return self.run.read_record().encoded["added_tokens"] if self.run else []

    @property
    def is_classifier(self) -> bool:
        return self.options.stage_spec.dataset_type.has_classes

    def require_answers(self) -> None:
        """Refuse a model that answers neither with text nor with labels."""
        if not self.is_classifier:
            self.require_generation()

    def require_generation(self) -> None:
        if not self.options.stage_spec.generates:
            raise UserError(Problem("scorer_cannot_talk", run=self.name))

    def prompt_warnings(self) -> list[Problem]:
        """A warning if the run was trained on a text template that no chat template can reproduce."""
        options = self.options
        template = options.data_formatter_template
        marker = options.response_template
        if not (template or marker) or options.chat_template or options.stage_spec.dataset_type.is_plain_text:
            return []
        return [] if _from_row_template(template, marker) else [Problem("trained_without_chat")]

    def weights_folder(self) -> Path:
        assert self.run
        if self.step is None:
            return Path(self.run.read_record().foreign or self.run.path)
        checkpoint = checkpoint_at(self.run, self.step)
        if not checkpoint.is_complete(thorough=True, weights_only=True):
            raise UserError(Problem("checkpoint_gone", "checkpoint", step=self.step))
        return checkpoint.path
