"""The prediction job: answer a file's rows chunk by chunk, keeping each chunk, and then write the file again."""

from collections.abc import Iterator
from itertools import islice

import xxhash
from transformers.utils import logging

from core.config.job_options import PredictOptions, Sampling
from core.data.audit.findings import ROWS_NAMED
from core.evaluate.acceptance import DECIMALS, acceptance_of
from core.files import digest
from core.inference.predictor import Prediction, Predictor
from core.launch.job import Job, Stopped
from core.predict.answers import Answer, AnswerLog
from core.predict.output.added import json_fields
from core.predict.output.writer import Writer
from core.predict.prompts import Prompts, RowPrompt
from core.predict.start import is_published, require_same_file, stored_options
from core.predict.summary import summarize, write_preview
from core.predict.target import new_draft, publish
from core.problems import Problem, UserError, cause_phrase
from core.runs.answer_format import answer_format_of
from core.runs.model_ref import ModelRef

# A chunk is answered and kept as a whole. So a resumed job has the same batches, and gives the very same numbers.
_BATCHES_PER_CHUNK = 2
_BATCHES_PER_CLASSIFIED_CHUNK = 16  # Sorted by length, more rows need less padding.
_CPU_CHUNK_ROWS = 128
_ACCELERATOR_CHUNK_ROWS = 512
_CLASSIFIED_BATCH_SIZE = 32
_MODEL_FILES = ("*.safetensors", "*config.json", "tokenizer.json", "*.jinja")


def run(job: Job) -> None:
    logging.disable_progress_bar()
    answers = AnswerLog(job.run.path)
    record = job.run.read_record()
    if not (is_published(record) and record.summary):
        _predict(job, answers)
    answers.path.unlink(missing_ok=True)


def _predict(job: Job, answers: AnswerLog) -> None:
    model_ref = ModelRef.of_job(job.run)
    options = stored_options(job.run)
    job.phase("reading_file")
    require_same_file(job.run.read_record(), options.file)
    prompts = Prompts(model_ref, options)
    total = sum(1 for _ in prompts)
    writer = Writer(prompts.file.data_file, options.output_file.suffix.lower())
    writer.check()

    done = answers.recover()
    _require_same_model(job, model_ref, has_answers=done > 0)
    job.run.update(data={"rows": total, "done": done})
    if done < total:
        job.phase("loading")
        _answer_rest(job, model_ref, options, islice(prompts, done, None), answers, done, total)

    job.phase("writing_file")
    answer_format = answer_format_of(model_ref)
    fields = json_fields(answer_format.fields if answer_format else (), answers)
    summary = summarize(answers, None if options.default_system else acceptance_of(model_ref))
    if summary["cut"]:
        job.warn(Problem("predict_answers_cut", "max_new_tokens", count=f"{summary['cut']:,}"))
    if summary["truncated"]:
        rows = [str(answer.row) for answer in islice((one for one in answers if one.is_truncated), ROWS_NAMED)]
        named = ", ".join(rows + ["…"] * (summary["truncated"] > len(rows)))
        job.warn(Problem("predict_texts_truncated", count=f"{summary['truncated']:,}", rows=named))
    write_preview(job.run, answers, prompts)
    if not is_published(job.run.read_record()):  # It may have been killed just before it could say so.
        _write(job, writer, answers, fields, options)
    about = {"output_file": str(options.output_file), "columns": writer.added_names(fields)}
    job.run.update(summary=about | {"columns_read": prompts.columns.names} | summary)


def _answer_rest(
    job: Job,
    model_ref: ModelRef,
    options: PredictOptions,
    rest: Iterator[RowPrompt],
    answers: AnswerLog,
    done: int,
    total: int,
) -> None:
    batch_size = options.per_device_eval_batch_size
    predictor = Predictor.load(model_ref, batch_size=batch_size)
    sampling = Sampling(max_new_tokens=options.max_new_tokens)
    job.phase("predicting", done, total)
    while chunk := list(islice(rest, chunk_rows(predictor, batch_size))):
        if job.stop_requested:
            raise Stopped
        predictor.forget_prompts()
        answered = [_unanswered(prompt) for prompt in chunk]
        examples = {index: prompt.example for index, prompt in enumerate(chunk) if prompt.example}
        asked = [*examples]
        for count, prediction in enumerate(predictor.predict([*examples.values()], sampling), 1):
            index = asked[prediction.index]
            answered[index] = _answer(chunk[index], prediction)
            job.phase("predicting", done + count, total)
        answers.append(answered)
        done += len(chunk)
        job.run.update(data={"rows": total, "done": done})


def chunk_rows(predictor: Predictor, batch_size: int | None) -> int:
    if predictor.classifier:
        return _BATCHES_PER_CLASSIFIED_CHUNK * (batch_size or _CLASSIFIED_BATCH_SIZE)
    if batch_size:
        return _BATCHES_PER_CHUNK * batch_size
    rows = _CPU_CHUNK_ROWS if predictor.loaded.model.device.type == "cpu" else _ACCELERATOR_CHUNK_ROWS
    # An answer format's answers are short, and the batch runs empty at each chunk's end.
    return 2 * rows if predictor.answer_format else rows


def _unanswered(prompt: RowPrompt) -> Answer:
    return Answer(prompt.row, code=prompt.code, reason=prompt.reason.as_json() if prompt.reason else None)


def _answer(prompt: RowPrompt, prediction: Prediction) -> Answer:
    if problem := prediction.problem:
        reason = problem.phrases.get("reason") or cause_phrase(problem).as_json()
        return Answer(prompt.row, prompt.shown, code=problem.code, reason=reason)
    is_cut = bool(prediction.completion and not prediction.completion.ended)
    confidence = round(prediction.confidence, DECIMALS)
    return Answer(
        prompt.row,
        prompt.shown,
        prediction.text,
        confidence,
        prediction.labels,
        is_cut,
        is_truncated=prediction.is_truncated,
    )


def _require_same_model(job: Job, model_ref: ModelRef, has_answers: bool) -> None:
    """Refuse to add one model's answers to another's. An adapter's base is checked when it is loaded."""
    assert model_ref.run
    folder = model_ref.weights_folder()
    files = [*sorted(file for pattern in _MODEL_FILES for file in folder.glob(pattern)), model_ref.run.resolved]
    digests = [(file.name, digest(file)) for file in files if file.exists()]
    fingerprint = xxhash.xxh3_64_hexdigest(ascii(digests).encode())
    if has_answers and job.run.read_record().fingerprints.get("model") != fingerprint:
        raise UserError(Problem("predict_model_changed", run=model_ref.name))
    _record_fingerprint(job, "model", fingerprint)


def _write(job: Job, writer: Writer, answers: AnswerLog, fields: list[str], options: PredictOptions) -> None:
    record = job.run.read_record()
    require_same_file(record, options.file)  # The answers belong to the rows that it had then.
    draft = new_draft(record, options.output_file)
    writer.write(answers, fields, draft)
    require_same_file(record, options.file)
    _record_fingerprint(job, "output", digest(draft))
    job.defer_stop()  # From here on, the job is as good as finished.
    publish(draft, options.output_file)


def _record_fingerprint(job: Job, name: str, fingerprint: str) -> None:
    job.run.update(fingerprints=job.run.read_record().fingerprints | {name: fingerprint})
