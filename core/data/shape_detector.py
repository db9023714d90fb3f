"""Detect the shape of a dataset's files: which columns have which roles, and whether the stage can train on them."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from core.config.options import Options
from core.config.patterns import SLOT
from core.config.yaml_text import column_override
from core.data.columns.label import doubtful_row, holds_verdicts, label_of, label_question
from core.data.columns.labelled import labelled_readings, spread_sample
from core.data.columns.paths import Columns, as_names, has_column
from core.data.columns.prompt import incomplete_prompt_question
from core.data.columns.shapes import Shape, columns_of, detect_shape, suits_dataset_type, which_reading
from core.data.rows import Row, column_key
from core.data.sets.dataset import DataSet
from core.data.sets.file_splits import IGNORE, split_choice
from core.locale import phrase
from core.problems import Problem, UserError, choices_of

HEAD_ROWS = 200  # A file's shape is detected from this many rows.


class ShapeDetector:
    def __init__(
        self, dataset: DataSet, options: Options, rows: Callable[[str], Iterator[Row]], warn: Callable[[Problem], None]
    ) -> None:
        """`rows` reads a file whole, by its name, for what its first rows cannot tell."""
        self._dataset = dataset
        self._options = options
        self._rows = rows
        self._warn = warn
        self._has_several_files = len(dataset.files) > 1
        self._labels_agree: set[str] = set()  # the files whose `label` column has been read through
        self._labelled_readings: dict[str, list[Shape]] = {}  # by file, since finding them takes a pass over it
        rewards_need_answers = bool({"exact_match", "final_number"} & {*options.builtin_rewards})
        self.answers_optional = dataset.answers_optional or (options.is_online and not rewards_need_answers)
        # A registered dataset names its own columns. Among several datasets, `columns` is for the files that have them.
        self.mapping: Mapping[str, Columns] = dataset.columns or options.columns
        if dataset.registry and options.columns.get("kto_tag") in ("label", ""):  # the answer to `label_question`
            self.mapping = {"kto_tag": options.columns["kto_tag"], **self.mapping}
        own_splits = {held_out.entry for held_out in dataset.held_out.values()}
        is_only_dataset = len({*options.dataset, *(options.eval_dataset or [])} - own_splits) == 1
        self._mapping_must_fit = is_only_dataset or bool(dataset.columns)

    def shape_of(self, name: str, head: list[Row]) -> Shape:
        """A file's shape, from its first rows. Raises a question where they leave it open."""
        try:
            shape = self._shape_with_or_without_mapping(head, name)
        except UserError as error:
            if not self._has_several_files or error.problems[0].code not in ("shape_unknown", "column_missing"):
                raise
            # A folder may hold a config or a list of labels beside its data.
            problem = error.problems[0]
            raise UserError(problem.asking([*choices_of(problem), split_choice([name], IGNORE)])) from None
        shape = self._with_label_column(shape, head, name)
        self._check_suits_stage(shape, name)
        is_prompt_chosen = self.mapping.keys() & {"prompt", "query"} or self._dataset.registry
        may_ask = not (is_prompt_chosen or self._dataset.answers_optional)  # An evaluation prompts as the run did.
        if may_ask and (question := incomplete_prompt_question(name, shape, head)):
            raise UserError(question)
        return shape

    def _shape_with_or_without_mapping(self, head: list[Row], name: str) -> Shape:
        """Detect the shape. Among several datasets, a file that lacks the mapped columns is read by its own names."""
        try:
            return self._shape(head, name)
        except UserError as error:
            if self._mapping_must_fit or error.problems[0].code != "column_missing":
                raise
            try:
                shape = detect_shape(head, {}, None, name)
            except UserError:
                raise error from None
            self._warn(Problem("mapping_not_used", error.problems[0].field, file=name))
            return shape

    def _with_label_column(self, shape: Shape, head: list[Row], name: str) -> Shape:
        """The shape with a `label` column of verdicts as KTO's `kto_tag`. Other stages ask, where that matters."""
        is_decided = "label" in shape.used_keys or "kto_tag" in shape.roles or "kto_tag" in self.mapping
        if is_decided or shape.kind not in ("pair", "conversation") or name in self._labels_agree:
            return shape
        if not has_column(head, "label") or not holds_verdicts(head):
            return shape
        labelled = next(filter(label_of, head), None)
        if self._options.stage_spec.dataset_type.has_labels:
            return Shape(shape.kind, shape.roles | {"kto_tag": "label"}) if labelled else shape
        # A stream is not read ahead, so any of its labels may yet differ.
        row = doubtful_row(head) or (labelled if self._options.streaming else doubtful_row(self._rows(name)))
        if row:
            raise UserError(self._keeping_mapping(label_question(name, shape, row, "response" in self.mapping)))
        self._labels_agree.add(name)
        return shape

    def _keeping_mapping(self, question: Problem) -> Problem:
        """The question with the run's `columns` in each choice, if it is an evaluation's, whose own replace those."""
        if not self._dataset.answers_optional or self._dataset.columns:
            return question
        kept = [column_override(role, columns) for role, columns in self.mapping.items()]
        return question.asking(replace(choice, overrides=(*kept, *choice.overrides)) for choice in choices_of(question))

    def _check_suits_stage(self, shape: Shape, name: str) -> None:
        stage = self._options.stage_spec
        evaluates_by_generating = stage.generates and self._dataset.answers_optional
        if suits_dataset_type(shape, stage.dataset_type) or evaluates_by_generating:
            return
        held = phrase(f"data.shapes.{shape.kind}")
        needed = phrase(f"data.needs.{stage.dataset_type.name}")
        option = self._dataset.option
        raise UserError(Problem("data_not_for_stage", option, file=name, held=held, stage=stage.name, needed=needed))

    def _shape(self, head: list[Row], name: str) -> Shape:
        """Detect the shape, with fallbacks for pretraining text and for data that need not have answers."""
        options = self._options
        mapping = dict(self.mapping)
        may_lack_labels = (
            self._has_several_files
            or not self._mapping_must_fit
            or self._dataset.answers_optional
            or self._dataset.registry
        )
        if may_lack_labels and mapping.get("kto_tag") == "label" and not has_column(head, "label"):
            del mapping["kto_tag"]
        if options.stage_spec.dataset_type.has_classes and (found := self.label_columns_of(name, head)):
            mapping |= found
        try:
            return detect_shape(head, mapping, options.data_formatter_template, name)
        except UserError:
            keys = [*map(column_key, columns_of(head))]
            if options.stage_spec.dataset_type.is_plain_text and not self.mapping:
                for key in ("text", "content"):
                    if key in keys:
                        return Shape("text", {"text": key})
            if self.answers_optional:
                if shape := self._shape_without_answers(head, name):
                    return shape
            elif options.is_online and len(keys) == 1:
                raise UserError(Problem("rewards_need_answers", "reward_funcs", file=name)) from None
            raise

    def label_columns_of(self, name: str, head: list[Row]) -> dict[str, Columns]:
        """The `columns` of a file's texts and labels, if their names do not tell. Asks if several could be."""
        if self._options.data_formatter_template or self._dataset.answers_optional or not columns_of(head):
            return {}
        try:
            shape = detect_shape(head, self.mapping, None, name)
            # `text,language` is plain text with a note, unless the user wants to classify.
            if shape.kind != "text" or "text" in self.mapping or not self._options.stage_spec.dataset_type.has_classes:
                return {}
        except UserError as error:
            if error.problems[0].code != "shape_unknown":
                return {}
        if name not in self._labelled_readings:
            rows = head if self._options.streaming or len(head) < HEAD_ROWS else self._rows(name)
            self._labelled_readings[name] = labelled_readings(spread_sample(rows), self.mapping)
        readings = self._labelled_readings[name]
        if len(readings) > 1:
            raise UserError(which_reading(readings, self.mapping, head, name))
        spelling = {column_key(column): column for column in columns_of(head)}
        roles = [role for role in ("prompt", "response") if readings and role not in self.mapping]
        return {role: spelling.get(key, key) for role in roles for key in readings[0].keys_of(role)}

    def _shape_without_answers(self, head: list[Row], name: str) -> Shape | None:
        """The shape of a file that has no column of answers; or, in an evaluation, other names than the run's."""
        template = self._options.data_formatter_template
        marker = self._options.response_template
        if template and marker:
            answer_columns = SLOT.findall(template.rpartition(marker)[2])
        else:
            answer_columns = as_names(self.mapping.get("response")) or ["response"]
            if any(has_column(head, column_key(column)) for column in answer_columns):
                answer_columns = []  # A JSON answer that lacks some of its columns would be scored against nulls.
        attempts: list[tuple[list[Row], Mapping[str, Columns]]] = [(_with_blank(head, answer_columns), self.mapping)]
        if self._dataset.answers_optional and not self._dataset.columns:  # The mapping is the run's, and may not fit.
            without_response = {role: column for role, column in self.mapping.items() if role != "response"}
            attempts = [(head, without_response), (head, {}), *attempts, (_with_blank(head, ["response"]), {})]
        for rows, mapping in attempts:
            with suppress(UserError):
                shape = detect_shape(rows, mapping, template, name)
                if shape.kind != "text":
                    return shape
        return None


def _with_blank(head: list[Row], columns: list[str]) -> list[Row]:
    """The rows, preceded by a copy of the first that also has these columns, empty."""
    first = next(row for row in head if not row.parse_error)
    return [Row(first.number, dict.fromkeys(columns, "") | first.cells), *head]
