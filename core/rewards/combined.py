"""All of a run's rewards, weighted and added up."""

from collections.abc import Callable, Sequence
from functools import partial

from transformers import TrainerState

from core.config.options import Options
from core.data.examples import Conversation
from core.data.rows import UnusableRow
from core.data.tokens.encoded import Encoded
from core.inference.generation import Completion
from core.inference.loaded_model import LoadedModel, max_sequence_length
from core.inference.loading import ModelLoader
from core.model.heads import Head, head_of
from core.problems import Problem, UserError
from core.rewards import user_functions
from core.rewards.builtin import CHECKS, RewardInput
from core.runs import log
from core.runs.folder import RunFolder
from core.runs.lineage import run_model_at

Rewards = Sequence[float | None]  # None where a reward does not apply
RewardFunction = Callable[[list[dict], Sequence[Completion]], Rewards]  # is given each prompt's `Encoded.metadata`


class CombinedReward:
    """The weighted sum of a run's built-in rewards, its `reward_file`'s functions and its `reward_model`."""

    def __init__(self, options: Options, run: RunFolder) -> None:
        self._weights = options.reward_weights
        self._functions: dict[str, RewardFunction] = {
            name: partial(_builtin_rewards, name, options) for name in options.builtin_rewards
        }
        if options.reward_file:
            for name, function in user_functions.functions_in(run.reward_file).items():
                self._functions[name] = partial(_user_rewards, name, function, run)
        if options.reward_model:
            self._functions["model"] = _load_reward_model(options.reward_model, run)
        for name in self._weights:
            if name not in self._functions:
                known = ", ".join(self._functions)
                raise UserError(Problem("unknown_reward", "reward_weights", name=name, known=known))

    def __call__(self, prompts: Sequence[Encoded], completions: Sequence[Completion]) -> list[float | None]:
        """Each completion's total, or None where no reward applies. Both lists are in the same order."""
        tasks = [prompt.metadata or {} for prompt in prompts]
        terms: list[list[float]] = [[] for _ in completions]
        for name, function in self._functions.items():
            for row, reward in zip(terms, function(tasks, completions), strict=True):
                if reward is not None:
                    row.append(self._weights.get(name, 1) * reward)
        return [float(sum(row)) if row else None for row in terms]


def _builtin_rewards(name: str, options: Options, tasks: list[dict], completions: Sequence[Completion]) -> Rewards:
    inputs = (
        RewardInput(completion.text, task["reference"], len(completion.content_ids), completion.ended)
        for task, completion in zip(tasks, completions, strict=True)
    )
    return [CHECKS[name](row, options) for row in inputs]


def _user_rewards(
    name: str, function: Callable, run: RunFolder, tasks: list[dict], completions: Sequence[Completion]
) -> Rewards:
    step = log.latest(run.trainer_log).get("current_steps", 0)
    arguments = user_functions.arguments_for(tasks, completions)
    arguments["trainer_state"] = TrainerState(global_step=step, max_steps=run.read_record().total_steps)
    return user_functions.call(name, function, arguments)


def _load_reward_model(path: str, run: RunFolder) -> RewardFunction:
    model_ref = run_model_at(path, "reward_model")
    if not model_ref:
        raise UserError(Problem("not_a_reward_model", "reward_model", name=path))
    if model_ref.identity != run.read_record().fingerprints["reward_model"]:
        raise UserError(Problem("reward_model_changed", "reward_model", run=model_ref.name))
    head = head_of(model_ref.options)
    assert head
    return partial(_model_rewards, ModelLoader(model_ref).tuned(), head)


def _model_rewards(scorer: LoadedModel, head: Head, tasks: list[dict], completions: Sequence[Completion]) -> Rewards:
    """Score each conversation in the reward model's own tokens and template. One that is too long loses its start."""
    limit = max_sequence_length(scorer.model) or 0
    sequences = {}
    for index, (task, completion) in enumerate(zip(tasks, completions, strict=True)):
        messages = [*task["messages"], {"role": "assistant", "content": completion.text}]
        try:
            encoded = scorer.encoder.encode(Conversation(messages, task["tools"], is_desirable=True))[0]
        except UnusableRow:
            continue
        sequences[index] = Encoded(encoded.input_ids[-limit:], [])
    logits = head.logits(scorer.model, list(sequences.values()), None)
    scores = dict(zip(sequences, logits[:, 0].tolist(), strict=True))
    return [scores.get(index) for index in range(len(tasks))]
