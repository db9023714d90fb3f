"""Everything that a run needs before its weights: the model's description, and the data encoded and audited."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from transformers import PreTrainedConfig

from core.config.declaration import AUTO
from core.config.families import Family, family_of
from core.config.options import Options
from core.data.audit.checks import Audit, audit
from core.data.audit.findings import Finding
from core.data.cache import Progress
from core.data.columns.label_form import with_label_form
from core.data.cutoff import completion_length, cutoff_for, fitted_cutoff
from core.data.held_out.history import History
from core.data.marks import are_mostly_facts
from core.data.prepare import PreparedData, prepare
from core.data.system_prompt import adoption_notice, shared_system_prompt
from core.data.task import kind_of
from core.data.tokens.encode import Encoder
from core.hardware import Machine
from core.model.added_tokens import AddedTokens
from core.model.description import initial_encoder, load_config
from core.model.lengths import memory_limit
from core.model.memory import ModelShape
from core.model.prompt_choices import Choice, Prompting, choose_prompting
from core.model.rope import context_limit, scale_rope
from core.model.source import ModelSource
from core.model.stage_defaults import TrainingRows, stage_defaults
from core.model.teacher import TeacherDescription
from core.problems import Problem, UserError

_SAMPLED_EXAMPLES = 500


@dataclass(frozen=True)
class TrainingInputs:
    config: PreTrainedConfig
    encoder: Encoder
    data: PreparedData
    audit: Audit
    added: AddedTokens
    shared_system_prompt: str | None = None  # that of all training conversations, if it is to be the run's
    choices: Mapping[str, Choice] = field(default_factory=dict)  # the options that the rows and the model have decided

    @property
    def new_tokens(self) -> list[int]:
        """The added tokens that the base model's vocabulary lacks."""
        return [token for token, old_ids in self.added.items() if old_ids != [token]]

    @property
    def family(self) -> Family:
        return family_of(self.config.to_dict())

    @property
    def has_images(self) -> bool:
        return any(len(encoded.with_flag("has_images")) for encoded in self.data.examples.sets)


def prepare_inputs(
    options: Options,
    source: ModelSource,
    progress: Progress,
    today: datetime | None = None,
    siblings: Sequence[Options] = (),
    history: History | None = None,
    adopt_system_prompt: bool = False,
    may_choose_prompting: bool = True,
    teacher: TeacherDescription | None = None,
) -> TrainingInputs:
    """Tokenize and audit the data. `today` is the date that a chat template may print.

    `siblings` are the options of runs that must get the same automatic cutoff, so the hungriest for memory decides.
    With `adopt_system_prompt`, one that all training conversations share becomes `default_system`.
    """
    config = load_config(source, options)
    choices = _label_choices(options) | stage_defaults(options, config.to_dict())
    options = options.model_copy(update={key: choice.value for key, choice in choices.items()})
    limit = context_limit(config)
    encoder, added = initial_encoder(source, options, today)
    if options.is_online and limit and completion_length(options, limit) >= limit:
        raise UserError(Problem("answer_fills_context", "max_completion_length", limit=limit))
    highest = cutoff_for(options, limit, _memory_limit([options, *siblings], config, teacher))
    if teacher:
        teacher.require_vocabulary(encoder.tokenizer.get_vocab())
        highest = min(highest, teacher.prompt_room(completion_length(options, limit)) or highest)

    def encode(chosen: Options) -> Prompting:
        own = encoder if chosen == options else initial_encoder(source, chosen, today)[0]
        return Prompting(chosen, own, prepare(chosen, own, limit, progress, cutoff=highest, history=history))

    may_choose = may_choose_prompting and not options.stage_spec.encoder  # A stage's own may have no chat template.
    prompting = choose_prompting(options, encoder, encode) if may_choose else encode(options)
    options, encoder, data = prompting.options, prompting.encoder, prompting.data
    training_sets = data.examples.sets[: len(options.dataset)]
    shared = shared_system_prompt(encoded.metadata for encoded in training_sets) if adopt_system_prompt else None
    if shared:
        options = options.model_copy(update={"default_system": shared})
        encoder.default_system = shared
        if options.eval_dataset or data.labels:  # Its rows may have none, and a classifier does not read it.
            data = prepare(options, encoder, limit, progress, cutoff=highest, history=history)
    longest = max(encoded.longest for encoded in data.examples.sets)
    data = replace(data, cutoff=fitted_cutoff(options, limit, highest, longest))
    if options.rope_scaling and options.cutoff_len == AUTO:
        scale_rope(config, options.rope_scaling, data.cutoff)
    audited = audit(data, options, limit)
    audited.findings.extend(prompting.findings())
    if shared:
        audited.findings.append(Finding(adoption_notice(shared)))
    choices |= prompting.choices | stage_defaults(options, config.to_dict(), _training_rows(data))
    return TrainingInputs(config, encoder, data, audited, added, shared, choices)


def _training_rows(data: PreparedData) -> TrainingRows:
    """Their kind is that of the training datasets before the split, as on the page."""
    if not (data.pool and data.pool.marks.count):
        return TrainingRows(len(data.train))
    marks = data.pool.marks
    sample = range(0, marks.count, math.ceil(marks.count / _SAMPLED_EXAMPLES))
    kind = kind_of([*data.examples.texts_of(sample)])
    return TrainingRows(len(data.train), kind, are_mostly_facts([marks[index] for index in sample]))


def _label_choices(options: Options) -> dict[str, Choice]:
    settled = with_label_form(options)
    keys = [key for key in ("multi_label", "label_separator") if getattr(options, key) == AUTO != getattr(settled, key)]
    return {key: Choice(getattr(settled, key), "label_form") for key in keys}


def _memory_limit(runs: Sequence[Options], config: PreTrainedConfig, teacher: TeacherDescription | None) -> int | None:
    """The longest sequence that all these runs have the memory for, if the first leaves its cutoff to us."""
    if runs[0].cutoff_len != AUTO:
        return None
    machine = Machine.this()
    sizes = config.to_dict()
    teacher_shape = ModelShape.of(teacher.config) if teacher else None
    return min(filter(None, (memory_limit(options, sizes, machine, teacher_shape) for options in runs)), default=None)
