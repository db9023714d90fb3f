"""Predicting without a model: the answer to a prompt is that prompt in capitals."""

from unittest import mock

from core.config.job_options import PredictOptions
from core.config.options import Options
from core.predict import columns
from core.predict.answers import Answer
from core.predict.output.added import json_fields
from core.predict.output.writer import Writer
from core.predict.prompts import Prompts
from core.runs.model_ref import ModelRef

PAIR = {"prompt": "text", "response": "label"}


def prompts_of(file, roles=PAIR, trained=None, **values):
    """`roles` are those that the run's data was read with, and `trained` its options."""
    options = Options.partial(**trained or {})
    with mock.patch.object(columns, "trained_roles", lambda run: [roles] if roles else []):
        return Prompts(ModelRef(options, mock.Mock()), PredictOptions(file=file, output_file="unused", **values))


def predicted(file, suffix=None, answer=str.upper, **values):
    """The file that is written."""
    prompts = prompts_of(file, **values)
    answers = [
        Answer(one.row, text=answer(one.shown), confidence=0.975) if one.example else Answer(one.row, code=one.code)
        for one in prompts
    ]
    target = file.with_name(f"out{suffix or file.suffix}")
    writer = Writer(prompts.file.data_file, target.suffix)
    writer.check()
    writer.write(answers, json_fields([], answers), target)
    return target


def written(folder, name, content, encoding="utf-8"):
    (folder / name).write_bytes(content.encode(encoding))
    return folder / name
