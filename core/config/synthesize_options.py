"""The options of `tuneboard synthesize`. Those that read and split the data are training's own."""

from copy import deepcopy
from typing import Annotated, Any, Literal

from pydantic import Field

from core.config.declaration import AUTO, Auto, Count, DataSets, Names, RowNumber, Share, option
from core.config.endpoint_options import EndpointOptions
from core.config.job_options import Temperature
from core.config.options import Options, Seed
from core.config.paths import EndpointUrl, InputFolder, JudgeName, OutputPath, RejectedName, TeacherName

Recipe = Literal["answer", "documents", "expand", "prefer"]
PREVIEW_ROWS = 5


def _of_training(name: str) -> Any:
    return deepcopy(Options.model_fields[name])


def _with_recipes(*recipes: Recipe) -> dict[str, tuple[object, ...]]:
    return {"recipe": (AUTO, *recipes)}


# fmt: off
class SynthesizeOptions(EndpointOptions):
    dataset: DataSets = option(
        ..., "Data", "What to start from: documents, prompts or labelled rows, as a file, a folder or a Hub id.",
        "main")
    recipe: Auto | Recipe = option(
        AUTO, "Recipe",
        "The recipe answer fills in missing answers or labels, documents makes questions and answers, expand makes "
        "more rows like these, and prefer makes pairs for DPO. Auto goes by the data.", "main")
    teacher_model: TeacherName = option(
        ..., "Teacher", "A model or a run; or, with an endpoint, a model's name there.", "main", min_length=1)
    teacher_url: EndpointUrl | None = option(
        None, "Teacher's endpoint", "An OpenAI-compatible endpoint, such as http://localhost:8080/v1.", "main")
    trust_remote_code: bool = option(
        False, "Trust remote code", "Run the Python code that comes with a model. A run keeps its own setting.",
        "weights")
    instruction: str | None = option(
        None, "Instruction", "What the teacher is told. Left empty, the recipe's own.", "main")
    num_rows: Count | None = option(
        None, "Rows to make",
        "The most rows to make. Left empty, all that the data gives; expand fills up the rare labels until the "
        "data has doubled, with at most 1,000 rows.", "main")
    max_teacher_tokens: Count | None = option(
        None, "Token cap",
        "The job stops before prompts and answers together come to more. It can go on with a higher cap.", "main")
    output_file: OutputPath | None = option(
        None, "Output file", "A new .jsonl file. Left empty, one in the workspace's exports.", "main")
    preview: bool = option(False, "Preview", "Make only five rows, show them, and write no file.", "main")
    dry_run: bool = option(
        False, "Dry run", "Only show the recipe, the instruction and the estimate of tokens. No teacher is asked.",
        "main")

    labels: Names | None = option(
        None, "Labels",
        "For answer, the labels to choose from; for expand, those to make rows for. Left empty, those of the data.",
        "rows", when=_with_recipes("answer", "expand"))
    json_schema: dict[str, Any] = option(
        {}, "JSON schema", "The schema of every answer. Left empty, that of the data's answers, if they are JSON.",
        "rows", when=_with_recipes("answer"))
    questions_per_passage: Annotated[int, Field(ge=1, le=20)] = option(
        3, "Questions per passage", "A short passage gets fewer.", "rows", when=_with_recipes("documents"))
    wordings_per_question: Annotated[int, Field(ge=1, le=6)] = option(
        4, "Wordings per question",
        "Each is a row with the same answer. One may be held out, to test whether the others taught the fact.", "rows",
        when=_with_recipes("documents"))
    passage_length: Annotated[int, Field(ge=200, le=20_000)] = option(
        1000, "Passage length", "The longest passage, in characters.", "rows", when=_with_recipes("documents"))
    keep_real_rows: bool = option(
        True, "Keep the real rows", "The output has the data's own rows too, so that training validates on real ones.",
        "rows", when=_with_recipes("answer", "expand"))
    rejected_model: RejectedName | None = option(
        None, "Weaker model",
        "Its answers are the rejected ones. Left empty, the teacher's answer is rejected in favour of the data's; "
        "where the data has none, a judge ranks two of the teacher's.",
        "rows", when=_with_recipes("prefer"))
    rejected_url: EndpointUrl | None = option(
        None, "Weaker model's endpoint", "An OpenAI-compatible endpoint for the weaker model.", "rows",
        when=_with_recipes("prefer"))
    judge_model: JudgeName | None = option(
        None, "Judge", "The model that ranks two answers, in both orders. Left empty, the teacher.", "rows",
        when=_with_recipes("prefer"))
    judge_url: EndpointUrl | None = option(
        None, "Judge's endpoint", "An OpenAI-compatible endpoint for the judge.", "rows", when=_with_recipes("prefer"))
    min_usable_share: Share = option(
        0.1, "Usable rows needed", "The job stops early when less than this share of its rows can be used.", "rows")

    temperature: Auto | Temperature = option(
        AUTO, "Temperature", "Higher is more varied. Auto is 0 for answers, and about 1 for new prompts.", "sampling")
    max_new_tokens: Auto | Count = option(
        AUTO, "Max new tokens", "The longest reply. One that is cut off is dropped. Auto goes by what is asked for.",
        "sampling")
    seed: Seed = option(42, "Seed", "Seeds the choice of examples, and sampling. Another seed makes other rows.",
        "sampling")

    eval_dataset: DataSets | None = option(
        None, "Validation or test data", "Rows that the teacher never sees, and that no made row may repeat.", "data")
    stage: str | None = option(
        None, "Stage to train",
        "With classify, the answers are labels. With dpo, kto or rm, the recipe auto is prefer.", "data")
    val_size: Auto | Annotated[float, Field(ge=0)] = _of_training("val_size")
    dataset_seed: Seed = _of_training("dataset_seed")
    max_samples: Count | None = _of_training("max_samples")
    columns: dict[str, str | list[str]] = _of_training("columns")
    column_types: dict[str, Literal["text", "number", "boolean", "json"]] = _of_training("column_types")
    file_splits: dict[str, Literal["train", "validation", "test", "ignore"]] = _of_training("file_splits")
    sheet: str | dict[str, str] | None = _of_training("sheet")
    header_row: RowNumber | dict[str, RowNumber] | None = _of_training("header_row")
    read_hidden_rows: bool = _of_training("read_hidden_rows")
    dataset_encoding: str | dict[str, str] | None = _of_training("dataset_encoding")
    dataset_dir: InputFolder | None = _of_training("dataset_dir")
    multi_label: Auto | bool = _of_training("multi_label")
    model_name: str | None = _of_training("model_name")
    model_author: str | None = _of_training("model_author")
    default_system: str | None = _of_training("default_system")
# fmt: on
