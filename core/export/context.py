"""The state that the steps of an export share, and the check of the exported model against the trained one."""

import math
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel

from core.config.job_options import ExportOptions, Sampling
from core.config.jobs import EXPORT
from core.data.examples import Conversation
from core.data.tokens.encoded import Encoded
from core.export.classifier.companions import summary_of
from core.export.classifier.head import FoldedHead
from core.export.snippets import Snippet, portable_snippet
from core.export.verify import TOLERANCE, Comparison, compare, is_nearer_to_base, next_token_logits
from core.inference.loaded_model import LoadedModel
from core.inference.loading import ModelLoader
from core.inference.local_generator import LocalGenerator
from core.inference.trained_outputs import read_probes, verify_as_trained
from core.launch.job import Job
from core.model.heads import Head, head_of
from core.model.label_head import label_head_of
from core.problems import Failure, Problem
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef

_PHASES = (
    "loading",
    "measuring",
    "merging",
    "writing",
    "reloading",
    "verifying",
    "quantizing",
    "asking_llama",
    "pushing",
)
ANSWER_TOKENS = 32
_STAND_IN_PROMPTS = (
    "Hello. Who are you?",
    "What is 17 times 3? Show how you work it out.",
    "Describe a harbour at dawn.",
)


@dataclass
class ExportContext:
    job: Job
    model_ref: ModelRef
    options: ExportOptions
    staging: Path
    summary: dict[str, Any] = field(default_factory=dict)
    expected: torch.Tensor = field(init=False)  # the trained model's logits on the probes
    base_logits: torch.Tensor | None = None  # the same without its adapter, if it has one

    @property
    def run(self) -> RunFolder:
        assert self.model_ref.run
        return self.model_ref.run

    @property
    def head(self) -> Head | None:
        return FoldedHead() if self.model_ref.is_classifier else head_of(self.model_ref.options)

    @property
    def uses_chat_template(self) -> bool:
        """The model's inputs were written by its chat template, so whoever uses the export needs that too."""
        return self.model_ref.family.generates and not self.model_ref.options.stage_spec.encoder

    def usage(self) -> Snippet:
        """The lines that load the export on any machine."""
        return portable_snippet(self.job.run.read_record(), self.summary)

    def phase(self, name: str) -> None:
        self.job.phase(name, _PHASES.index(name) + 1, len(_PHASES) + 1)
        self.job.log_message("phase", phase=EXPORT.phase_label(name))

    @cached_property
    def probes(self) -> list[Encoded]:
        """The few examples that the models are compared on. For another tool's folder, prompts of ours stand in."""
        if self.run.read_record().foreign:
            encoder = ModelLoader(self.model_ref).encoder()
            conversations = [Conversation([{"role": "user", "content": prompt}]) for prompt in _STAND_IN_PROMPTS]
            return [Encoded(ids, [], len(ids)) for ids in map(encoder.prompt_ids, conversations)]
        return read_probes(self.run)

    @property
    def prompt_ids(self) -> list[int]:
        """The prompt of the first probe."""
        return self.probes[0].input_ids[: self.probes[0].prompt_length]

    def logits(self, loaded: LoadedModel) -> torch.Tensor:
        """The model's logits on the probes: its head's if it has one, and else those for the next token."""
        if self.head:
            return self.head.logits(loaded.model, self.probes, loaded.encoder.vision)
        return next_token_logits(loaded, self.probes)

    def answer(self, loaded: LoadedModel) -> str:
        """The model's greedy answer to the first probe, or its head's output in words."""
        if self.head:
            return self.head.describe(loaded.model, self.logits(loaded)[0])
        prompt = self.probes[0].truncate(self.probes[0].prompt_length)
        generator = LocalGenerator(loaded.model, loaded.encoder)
        [completion] = generator.generate([prompt], Sampling(max_new_tokens=ANSWER_TOKENS))
        return loaded.encoder.decode(completion.content_ids) + ("" if completion.ended else "…")

    def record_expected(self, trained: LoadedModel) -> None:
        """Record the trained model's outputs, which the export must reproduce."""
        self.phase("measuring")
        self.verify_as_trained(trained)
        self.expected = self.logits(trained)
        self.summary["prompt"] = self._prompt_text(trained)
        self.summary["answer"] = self.answer(trained)
        if self.model_ref.is_classifier:
            self.summary["classifier"] = summary_of(label_head_of(trained.model).settings, trained.encoder.tokenizer)
        if isinstance(trained.model, PeftModel):
            with trained.model.disable_adapter():
                self.base_logits = self.logits(trained)
                # The base has no head, and no trained embeddings for added tokens.
                if not self.head and not self.model_ref.added_tokens:
                    self.summary["base_answer"] = self.answer(trained)
            self.summary["adapter_effect"] = (self.base_logits - self.expected).abs().max().item()

    def verify_as_trained(self, trained: LoadedModel) -> None:
        """Fail unless the run, as it loads now, gives the logits that it gave when its checkpoint was saved."""
        self.summary["as_trained"] = verify_as_trained(self.model_ref, trained) or self.summary.get("as_trained", False)

    def verify(self, reloaded: LoadedModel, *dtypes: str) -> None:
        """Fail unless the logits are as expected, within the tolerance of the coarsest of the weights' `dtypes`."""
        self.phase("verifying")
        actual = self.logits(reloaded)
        comparison = compare(actual, self.expected, max(dtypes, key=TOLERANCE.__getitem__))
        is_base = self.base_logits is not None and is_nearer_to_base(actual, self.base_logits, self.expected)
        self.accept(comparison, is_base)
        self.summary["answer"] = self.answer(reloaded)

    def accept(self, comparison: Comparison, is_base: bool) -> None:
        """Record the comparison. Fail if it is out of tolerance, or if the export behaves as the base does."""
        if not comparison.agrees:
            raise _mismatch(comparison)
        if is_base:
            raise Failure(Problem("export_is_base"))
        if self.summary.get("adapter_effect", math.inf) <= comparison.allowed:
            self.job.warn(Problem("adapter_idle"))
        self.summary |= asdict(comparison)

    def record_drift(self, cause: str, comparison: Comparison) -> None:
        """Report a difference that is expected, such as quantization's. Only NaN or infinity fails the export."""
        if not math.isfinite(comparison.difference):
            raise _mismatch(comparison)
        drift = {"cause": cause, "difference": comparison.difference, "same_top_token": comparison.same_top_token}
        self.summary.setdefault("drifts", []).append(drift)

    def _prompt_text(self, loaded: LoadedModel) -> str:
        if self.uses_chat_template:
            return loaded.encoder.display_prompt(loaded.encoder.decode(self.prompt_ids))
        return loaded.encoder.tokenizer.decode(self.probes[0].input_ids, skip_special_tokens=True)


def _mismatch(comparison: Comparison) -> Failure:
    values = {"difference": f"{comparison.difference:.3g}", "allowed": f"{comparison.allowed:.3g}"}
    return Failure(Problem("export_differs", **values))
