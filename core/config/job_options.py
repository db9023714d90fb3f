"""The options of an evaluation, a prediction, a chat and an export. Their forms, checks and docs derive from these."""

from typing import Annotated, Literal

from pydantic import Field

from core.config.declaration import AUTO, Auto, Commas, Count, DataSets, OptionSet, Positive, RowNumber, option
from core.config.endpoint_options import EndpointOptions
from core.config.options import Seed
from core.config.paths import EndpointUrl, InputFile, JudgeName, ModelName, OutputPath

Temperature = Annotated[float, Field(ge=0, le=5)]
TopP = Annotated[float, Field(gt=0, le=1)]
TopK = Annotated[int, Field(ge=0)]
BASELINES = ("commonest", "tfidf", "few_shot", "embeddings")
Baseline = Literal["none", "commonest", "tfidf", "few_shot", "embeddings"]
GgufType = Literal["f16", "q8_0", "q6_k", "q5_k_m", "q4_k_m", "q4_0"]


# fmt: off
class Sampling(OptionSet):
    """How text is generated."""

    max_new_tokens: Auto | Count = option(
        AUTO, "Max new tokens",
        "The longest answer. Auto is 1,024. In an evaluation, it is 1.5 times the longest reference, and at least 32.",
        "sampling")
    temperature: Temperature = option(
        0.0, "Temperature", "0 always takes the likeliest token. Higher is more varied.", "sampling")
    do_sample: Auto | bool = option(
        AUTO, "Sample", "Auto samples when the temperature is above 0. True with a temperature of 0 samples at 1.",
        "sampling")
    top_p: TopP = option(1.0, "Top p", "Sample among the likeliest tokens that make up this share.", "sampling")
    top_k: TopK = option(0, "Top k", "Sample among this many tokens; 0 for all.", "sampling")
    repetition_penalty: Positive = option(
        1.0, "Repetition penalty", "Above 1, tokens that have occurred become less likely.", "sampling")
    seed: Seed | None = option(None, "Seed", "Makes sampling repeatable.", "sampling")


class CheckpointOptions(OptionSet):
    """The base for a job that works on a run."""

    checkpoint: Count | None = option(
        None, "Checkpoint", "A step, whose checkpoint is taken instead of the final result.", "weights")


class ModelOptions(CheckpointOptions):
    """The base for a job that works on a run, or on a model without one."""

    trust_remote_code: bool = option(
        False, "Trust remote code", "Run the Python code that comes with a model. A run keeps its own setting.",
        "weights")


class ChatOptions(Sampling, ModelOptions):
    default_system: str | None = option(
        None, "System prompt", "Left empty, the one that the run was trained with.", "main")
    against: ModelName | None = option(
        None, "Compare with", "Another run, a checkpoint or a model, which answers each message too.", "main")


class EvaluateOptions(EndpointOptions, Sampling, ModelOptions):
    eval_dataset: DataSets | None = option(
        None, "Data", "Left empty, the rows that the run held out. Prompts without answers are fine.", "main")
    against: ModelName | None = option(
        None, "Compare with", "Another run, a checkpoint or a model, in place of the base.", "main")
    judge_model: JudgeName | None = option(
        None, "Judge", "A model or a run that compares the two answers; or, with an endpoint, a model's name there.",
        "main", search_terms="llm as a judge, win rate, pairwise")
    judge_url: EndpointUrl | None = option(
        None, "Judge's endpoint", "An OpenAI-compatible endpoint, such as http://localhost:8080/v1.", "main")
    judge_rubric: str | None = option(
        None, "Rubric", "What makes an answer better. Left empty: correct first, then to the point and clear.", "main")
    max_judge_tokens: Count = option(
        2_000_000, "Token cap", "The judging stops before the judge has read and written more.", "main")
    baselines: Annotated[list[Baseline], Commas] | None = option(
        None, "Baselines",
        "Any of commonest, tfidf, few_shot, embeddings; or none. Left empty, all that suit the task.", "rows")
    columns: dict[str, str | list[str]] = option(
        {}, "Column mapping", "Which column holds what, if this data's names differ from the run's.", "rows")
    sheet: str | dict[str, str] | None = option(None, "Sheet", "The sheet to read from a workbook.", "rows")
    header_row: RowNumber | dict[str, RowNumber] | None = option(
        None, "Header row",
        "The row with the column names, as a spreadsheet numbers it; 0 if there is none. Left empty, it is found.",
        "rows")
    read_hidden_rows: bool = option(
        False, "Read hidden rows", "Also read the rows of a workbook that are filtered out or hidden.", "rows")
    dataset_encoding: str | dict[str, str] | None = option(
        None, "File encoding", "Such as cp1250 or shift_jis, for files that are not in Unicode.", "rows")
    file_splits: dict[str, Literal["train", "validation", "test", "ignore"]] = option(
        {}, "Splits of a folder's files",
        "What a file is for, where its name does not say, such as {blood_test.csv: test}. The test files are used.",
        "rows")
    max_samples: Count | None = option(
        None, "Max rows per dataset", "Use a random sample of this many unseen rows from each dataset.", "rows")
    default_system: str | None = option(
        None, "System prompt", "For conversations without one. Left empty, the run's.", "rows")
    per_device_eval_batch_size: Count | None = option(
        None, "Batch size", "The most answers generated at once. Left empty, what suits the device.", "rows")
    num_beams: Count = option(1, "Beams", "More than 1 is beam search.", "sampling")


class PredictOptions(CheckpointOptions):
    file: InputFile = option(..., "File", "The rows to answer, in any format that training reads.", "main")
    output_file: OutputPath = option(
        ..., "Output file", "A new file. Its extension is its format: csv, tsv, jsonl, json, xlsx or parquet.", "main")
    columns: dict[str, str | list[str]] = option(
        {}, "Column mapping", "Which column holds what, if this data's names differ from the run's.", "rows")
    sheet: str | None = option(None, "Sheet", "The sheet to read from a workbook.", "rows")
    header_row: RowNumber | None = option(
        None, "Header row",
        "The row with the column names, as a spreadsheet numbers it; 0 if there is none. Left empty, it is found.",
        "rows")
    dataset_encoding: str | None = option(
        None, "File encoding", "Such as cp1250 or shift_jis, for files that are not in Unicode.", "rows")
    default_system: str | None = option(
        None, "System prompt", "For conversations without one. Left empty, the run's.", "rows")
    max_new_tokens: Auto | Count = option(
        AUTO, "Max new tokens", "The longest answer. Auto is enough for the run's labels or JSON, and else 1,024.",
        "sampling")
    per_device_eval_batch_size: Count | None = option(
        None, "Batch size", "The most answers generated at once. Left empty, what suits the device.", "rows")


class ExportOptions(CheckpointOptions):
    format: Literal["merged", "adapter", "gguf", "onnx"] = option(
        "merged", "Format",
        "Merged is for transformers and vLLM, adapter for PEFT, GGUF for llama.cpp and Ollama, and ONNX for a "
        "classifier in onnxruntime.",
        "main")
    gguf_type: GgufType = option(
        "f16", "GGUF type", "Smaller types are less exact. Those after q8_0 need llama-quantize on the PATH.", "main",
        when={"format": ("gguf",)})
    lora_post_process_for_vllm: bool = option(
        False, "For vLLM", "Move the added tokens' embeddings out of the adapter, into new_embeddings.safetensors.",
        "main", when={"format": ("adapter",)})
    export_dir: OutputPath = option(..., "Folder", "A new or empty folder.", "main")

    export_dtype: Literal["auto", "float32", "bfloat16", "float16"] = option(
        AUTO, "Weight dtype", "Auto is the dtype that the run trained in.", "files", when={"format": ("merged",)})
    export_size: Positive = option(
        5.0, "Max shard size", "In gigabytes. Larger models are split into shards.", "files",
        when={"format": ("merged",)})

    temperature: Temperature | None = option(
        None, "Temperature", "The export's default. Left empty, it takes the likeliest token, as Chat and Evaluate do.",
        "sampling")
    top_p: TopP | None = option(None, "Top p", "Sample among the likeliest tokens that make up this share.", "sampling")
    top_k: TopK | None = option(None, "Top k", "Sample among this many tokens; 0 for all.", "sampling")
    repetition_penalty: Positive | None = option(
        None, "Repetition penalty", "Left empty, there is none, as in Chat and Evaluate.", "sampling")
    max_new_tokens: Count | None = option(
        None, "Max new tokens", "The longest answer. Left empty, 1,024, as in Chat.", "sampling")

    export_hub_model_id: str | None = option(
        None, "Repository", "Such as you/model: the verified export is pushed there, with your HF_TOKEN.", "hub")
    hub_private_repo: bool = option(True, "Private", "Only you can see the repository.", "hub")
# fmt: on
