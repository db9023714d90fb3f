"""The names of the files in a run folder. docs/run-folder.md describes the public ones."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class RunLayout:
    path: Path

    @property
    def config(self) -> Path:
        """The options as the user gave them."""
        return self.path / "config.yaml"

    @property
    def resolved(self) -> Path:
        """The options as the run used them, with every `auto` replaced by its value."""
        return self.path / "resolved.yaml"

    @property
    def record_file(self) -> Path:
        return self.path / "run.json"

    @property
    def trainer_log(self) -> Path:
        return self.path / "trainer_log.jsonl"

    @property
    def output(self) -> Path:
        """The stdout and stderr of the run's processes."""
        return self.path / "running_log.txt"

    @property
    def probes(self) -> Path:
        """A few encoded examples, so that an export can be verified when the data has gone."""
        return self.path / "probes.json"

    @property
    def held_out(self) -> Path:
        """The indices of the examples in the validation split."""
        return self.path / "held_out.npy"

    @property
    def held_out_rows(self) -> Path:
        """The validation examples as text."""
        return self.path / "held_out.jsonl"

    @property
    def test_rows(self) -> Path:
        """For a trial of auto, the examples that it neither trains nor validates on, in the same form."""
        return self.path / "test_rows.jsonl"

    @property
    def evaluation_rows(self) -> Path:
        """What Evaluate scores unless it is given data."""
        return self.test_rows if self.test_rows.exists() else self.held_out_rows

    @property
    def trained_prompts(self) -> Path:
        """The hashes of the prompts that the run and its ancestors trained on."""
        return self.path / "trained_prompts.bin"

    @property
    def inherited_prompts(self) -> Path:
        """Those of `trained_prompts` that are its ancestors', which may be deleted before it resumes."""
        return self.path / "inherited_prompts.bin"

    @property
    def pinned_prompts(self) -> Path:
        """Those of `trained_prompts` that were marked `train_only`, as corrected rows are."""
        return self.path / "pinned_prompts.bin"

    @property
    def short_answers(self) -> Path:
        """A sample of the short answers that the run trained on, by which an evaluation recognises labels."""
        return self.path / "short_answers.json"

    @property
    def baseline_rows(self) -> Path:
        """The training rows that an evaluation's baselines learn from. It is empty where the answers are long."""
        return self.path / "baseline_rows.jsonl"

    @property
    def data_hashes(self) -> Path:
        """The hashes of each row's prompt and answer, by which two runs' data are compared."""
        return self.path / "data_hashes.npy"

    @property
    def answer_format(self) -> Path:
        """The labels or the JSON schema of the training answers, to which a generated answer is held."""
        return self.path / "answer_format.json"

    @property
    def pissa_start(self) -> Path:
        return self.path / "pissa_start.safetensors"

    @property
    def base(self) -> Path:
        """The model that the run began from, if it had to be merged from an earlier adapter."""
        return self.path / "base"

    @property
    def reward_file(self) -> Path:
        return self.inputs / "rewards.py"

    @property
    def rollouts(self) -> Path:
        return self.path / "rollouts.jsonl"

    @property
    def samples(self) -> Path:
        return self.path / "samples.jsonl"

    @property
    def trained_rows(self) -> Path:
        return self.path / "trained_rows.jsonl"

    @property
    def validations(self) -> Path:
        """Each validation row's score at each validation, by which the result is chosen."""
        return self.path / "validations.jsonl"

    @property
    def base_snapshot(self) -> Path:
        """What the base model's files held when the run began."""
        return self.path / "base_model.json"

    @property
    def trained_outputs(self) -> Path:
        """The final model's logits on the probes, as they were in training."""
        return self.path / "trained_outputs.json"

    @property
    def provenance(self) -> Path:
        """The root model, the runs that this one builds on, and the hashes of its data."""
        return self.path / "provenance.json"

    @property
    def dropped_rows(self) -> Path:
        return self.path / "dropped_rows.csv"

    @property
    def complete(self) -> Path:
        """An empty file that marks a finished job."""
        return self.path / ".complete"

    @property
    def outcomes(self) -> Path:
        """A folder with a file for each rank, in which the worker tells the launcher how it ended."""
        return self.path / ".outcomes"

    @property
    def inputs(self) -> Path:
        """A folder with copies of the settings files that the config names, such as DeepSpeed's."""
        return self.path / "inputs"

    @property
    def reserve(self) -> Path:
        """Disk space set aside, so that a run can still record that the disk is full."""
        return self.path / ".reserve"

    @property
    def unfinished(self) -> Path:
        """Where the final model is written before it moves to the top."""
        return self.path / ".unfinished"
