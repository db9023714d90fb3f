"""The few-shot baseline: the base, told the labels or JSON fields, shown some training rows, and held to the format.

Every prompt begins with the same instruction and examples, which the predictor computes once.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from core.config.declaration import AUTO
from core.config.job_options import Sampling
from core.config.stages import SFT
from core.data.answer_format import AnswerFormat
from core.data.conversation import Message
from core.data.examples import Conversation, RawText
from core.data.rows import UnusableRow
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.evaluate.cases import Case
from core.evaluate.evaluated_model import EvaluatedModel
from core.evaluate.evaluators.base import Evaluator, Progress, counting
from core.evaluate.metrics.json_values import parse_json
from core.inference.loading import ModelLoader
from core.launch.job import Job
from core.model.baselines import covering_order
from core.runs.model_ref import ModelRef
from core.runs.training_rows import TrainingRow, prompt_text

_MAX_SHOTS = 16
_MAX_SHOT_TOKENS = 1024  # of all the examples together, unless that leaves fewer than `_MIN_SHOTS`
_MIN_SHOTS = 3
_MAX_INSTRUCTION_TOKENS = 8192
_CANDIDATES = 200  # rows, among which the examples are chosen


class NoRoom(Exception):
    """The instruction and a prompt do not fit in the base's context."""


def few_shot_answers(
    job: Job, evaluator: Evaluator, rows: Sequence[TrainingRow], progress: Progress, base: EvaluatedModel | None = None
) -> list[str]:
    """`base` is the run's, if it has just been evaluated. It stays loaded, unless the run prompts it in its own way."""
    answer_format = evaluator.answer_format
    if not answer_format and evaluator.kind in ("labels", "label_lists"):
        answer_format = AnswerFormat.of_labels(row.answer for row in rows)
    chat_model = _as_chat_model(evaluator.model_ref)
    if base and dict(chat_model.options) != dict(evaluator.model_ref.options):
        base.unload()
        base = None
    base = base or EvaluatedModel(job, ModelLoader(chat_model), False, evaluator.options.per_device_eval_batch_size)
    system = evaluator.options.default_system or evaluator.model_ref.options.default_system
    questions = [_question(evaluator, case, system) for case in evaluator.cases]
    if any(question.images for question in questions):  # The training rows' images are not kept.
        rows = []
    prompts = fitting_prompts(base.encoder, instruction(answer_format, system), rows, questions, base.limits.max_length)

    sampling = Sampling(max_new_tokens=AUTO if answer_format else evaluator.options.max_new_tokens)
    predictions = base.predict(prompts, counting(progress, len(prompts)), answer_format, sampling, only_text=True)
    return [one.text for one in predictions]


def instruction(answer_format: AnswerFormat | None, system: str | None) -> str:
    """The system prompt: the run's own, and then what an answer must be."""
    if not answer_format:
        task = "Answer as briefly as in the examples, and in the same form."
    elif answer_format.kind == "json":
        schema = json.dumps(answer_format.schema, ensure_ascii=False, separators=(",", ":"))
        task = f"Answer each message with JSON that follows this schema, and nothing else.\n\n{schema}"
    else:
        wanted = "the one label that fits it best"
        if answer_format.label_set and answer_format.kind == "label_lists":
            wanted = f"all the labels that apply to it, written like {answer_format.label_set.write(['a', 'b'])}"
        labels = "\n".join(sorted(answer_format.labels))
        task = f"Answer each message with {wanted}, and nothing else. The labels are:\n\n{labels}"
    return f"{system}\n\n{task}" if system else task


def fitting_prompts(
    encoder: Encoder, system: str, rows: Sequence[TrainingRow], questions: Sequence[Conversation], limit: int
) -> list[Encoded]:
    """A prompt for each question, with as many examples as leave the longest question room for its answer."""

    def encode(shots: Sequence[TrainingRow], question: Conversation) -> list[int]:
        turns = [turn for shot in shots for turn in (_turn("user", shot.prompt), _turn("assistant", shot.answer))]
        messages = [_turn("system", system), *turns, *question.messages]
        return encoder.prompt_ids(replace(question, messages=messages))

    longest = max(questions, key=lambda question: len(encoder.prompt_ids(question)))
    candidates = [rows[row] for row in covering_order([_shown_by(row.answer) for row in rows])[:_CANDIDATES]]
    answer_tokens = max((len(encoder.tokenizer.encode(row.answer)) for row in candidates), default=0) + 1
    without_shots = len(encode([], longest))
    room = limit - without_shots - answer_tokens
    if room < 0 or len(encoder.tokenizer.encode(system)) > _MAX_INSTRUCTION_TOKENS:
        raise NoRoom
    shots: list[TrainingRow] = []
    for row in candidates[: 2 * _MAX_SHOTS]:
        with suppress(UnusableRow):
            tokens = len(encode([*shots, row], longest)) - without_shots
            if tokens <= min(room, _MAX_SHOT_TOKENS if len(shots) >= _MIN_SHOTS else _MAX_INSTRUCTION_TOKENS):
                shots.append(row)
        if len(shots) == _MAX_SHOTS:
            break
    return [Encoded(encode(shots, question), [], images=question.images) for question in questions]


def _shown_by(answer: str) -> list[str]:
    """What an example teaches: its fields, or else its answer. Those that teach something new are shown first."""
    value = parse_json(answer)
    return list(value) if isinstance(value, dict) else [answer]


def _as_chat_model(model_ref: ModelRef) -> ModelRef:
    """The run's base as its makers would ask it: with its LM head, and without the run's row template."""
    changes = {"stage": SFT.name, "data_formatter_template": None, "response_template": None}
    return replace(model_ref, options=model_ref.options.model_copy(update=changes))


def _question(evaluator: Evaluator, case: Case, default_system: str | None) -> Conversation:
    """The turns before the case's answer. A system prompt of the row's own goes before its first message."""
    example = evaluator.rows.examples.text_of(case.example)
    if isinstance(example, RawText):
        return Conversation([_turn("user", prompt_text(example, default_system))])
    assert isinstance(example, Conversation)
    messages = example.messages[: case.message]
    own_system = messages[0]["content"] if messages[0]["role"] == "system" else None
    first, *later = messages[[message["role"] for message in messages].index("user") :]
    if own_system not in (None, default_system):
        first = first | {"content": f"{own_system}\n\n{first['content']}"}
    return Conversation([first, *later], example.tools, list(case.encoded_prompt.images))


def _turn(role: str, content: str) -> Message:
    return {"role": role, "content": content}
