"""Every option of a training run. The form, its search, the YAML check and docs/options.md derive from this class."""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from core.config.declaration import (
    AUTO,
    Auto,
    ClassNames,
    Commas,
    Count,
    DataSets,
    Digits,
    NameOf,
    Names,
    OptionSet,
    Positive,
    RowNumber,
    Share,
    declared,
    option,
)
from core.config.paths import (
    InputFile,
    InputFolder,
    ModelName,
    OpaqueArguments,
    OpaqueFlags,
    OutputPath,
    PresetOrJsonFile,
    TemplateOrFile,
    Url,
)
from core.config.stages import STAGES, Stage
from core.config.tuners import TUNERS, Tuner

PLACEHOLDER = "?"  # stands for a model or a dataset that is not known, or does not matter
PLACEHOLDERS = {"model_name_or_path": PLACEHOLDER, "dataset": PLACEHOLDER}  # for each required option
BNB_4BIT = {"quantization_bit": (4,), "quantization_method": ("bnb",)}
PISSA = {"pissa_init": (True,)}
LOW_RANK_OPTIMIZERS = ("galore_adamw", "galore_adafactor", "apollo_adamw")
Optimizer = Literal[
    "adamw_torch_fused", "adamw_torch", "adafactor", "sgd", "adagrad", "rmsprop",
    "adamw_8bit", "paged_adamw_8bit", "paged_adamw_32bit", "lion_8bit", "lion_32bit",
    "galore_adamw", "galore_adafactor", "apollo_adamw",
]  # fmt: skip
Schedule = Literal[
    "cosine", "linear", "constant", "constant_with_warmup", "inverse_sqrt",
    "polynomial", "cosine_with_restarts", "cosine_with_min_lr", "warmup_stable_decay",
]  # fmt: skip
HAS_WARMUP = {"lr_scheduler_type": tuple(name for name in get_args(Schedule) if name != "constant")}
SweepMetric = Literal[
    "auto", "eval_loss", "eval_accuracy", "eval_margin", "eval_reward", "eval_exact_match", "eval_rouge_l",
    "eval_macro_f1", "eval_micro_f1",
]  # fmt: skip
Tracker = Literal["none", "tensorboard", "wandb", "mlflow", "trackio", "aim"]
Epoch = Literal["epoch"]
Port = Annotated[int, Field(ge=1, lt=2**16)]
BuiltinReward = Literal["exact_match", "final_number", "json_valid"]
TokenRole = Literal["pad_token", "eos_token", "bos_token", "unk_token"]
Weight = Annotated[float, Field(ge=0)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


class Options(OptionSet):
    # fmt: off
    model_name_or_path: ModelName = option(
        ..., "Model", "A Hub id, a model's folder, or the name of a run to continue from.", "main", min_length=1,
        search_terms="base model, pretrained model")
    dataset: DataSets = option(
        ..., "Data", "A file, a folder or a Hub id. Commas join several, and name#500 takes 500 rows.", "main",
        search_terms="training data, train file")
    finetuning_type: Annotated[str, NameOf(TUNERS)] = option(
        "lora", "Method", "Train a LoRA adapter, all weights, a few layers, or a soft prompt.", "main",
        search_terms="tuner, peft, adapter, full fine-tuning, prompt tuning")
    stage: Annotated[str, NameOf(STAGES)] = option(
        "sft", "Learn from", "What the data holds.", "main", search_terms="task, objective, rlhf")
    teacher_model: ModelName | None = option(
        None, "Teacher", "A larger model of the same family, or a run: a Hub id, a folder or a run's name.", "main",
        search_terms="knowledge distillation, student, gkd")

    multi_label: Auto | bool = option(
        AUTO, "Several labels a row",
        "Whether a row may have several labels, or none. Auto is on if the answers are lists, or are like a; b.",
        "stage", search_terms="multi-label, multilabel, multiclass, tags, classification")
    label_separator: str = option(
        AUTO, "Label separator",
        "What stands between a row's labels, such as ; or newline; none for JSON lists. With a separator, a blank "
        "answer is a row without labels.", "stage", min_length=1, search_terms="delimiter, multi-label")
    pref_loss: Literal["sigmoid", "hinge", "ipo", "orpo", "simpo"] = option(
        "sigmoid", "Preference loss", "Sigmoid is DPO itself. ORPO and SimPO need no reference model.", "stage",
        search_terms="dpo loss")
    pref_beta: Auto | Positive = option(
        AUTO, "Beta",
        "The strength of the KL penalty: higher keeps the model nearer to the reference model. "
        "Auto is 0.1, and 2 for SimPO.", "stage", search_terms="kl, kl penalty, dpo beta, kto beta")
    pref_ftx: Weight = option(
        0.0, "SFT loss weight", "Adds the SFT loss on the chosen answers, with this weight.", "stage",
        when={"pref_loss": ("sigmoid", "hinge", "ipo")})
    simpo_gamma: Weight = option(
        0.5, "SimPO margin (gamma)", "How far a chosen answer's reward should be ahead of the rejected one's.", "stage",
        when={"pref_loss": ("simpo",)})
    kto_chosen_weight: Positive = option(
        1.0, "Desirable weight", "The weight of good answers in the loss.", "stage")
    kto_rejected_weight: Auto | Positive = option(
        AUTO, "Undesirable weight",
        "The weight of bad answers in the loss. Auto makes all bad answers together weigh as much as all good ones.",
        "stage")
    reward_funcs: Annotated[list[BuiltinReward], Commas] | None = option(
        None, "Built-in rewards",
        "Any of exact_match, final_number, json_valid. Without any reward, exact_match is used.", "stage",
        search_terms="verifier, rlvr")
    reward_pattern: str | None = option(
        None, "Pattern reward", "A regular expression. A completion that contains a match gets 1.", "stage",
        search_terms="regex reward, format reward")
    reward_length: Count | None = option(
        None, "Length reward",
        "The target length in tokens. A completion of this length gets 1, and one of twice or half of it 0.5.", "stage")
    reward_model: ModelName | None = option(
        None, "Reward model", "The name or the folder of a run that was trained with the stage rm.", "stage")
    reward_file: InputFile | None = option(
        None, "Reward functions",
        "A Python file. Each function with reward in its name is called as TRL calls it. Needs trust_remote_code.",
        "stage", search_terms="custom reward")
    reward_weights: dict[str, float] = option(
        {}, "Reward weights", "By name, such as {final_number: 2, length: 0.5}. The others weigh 1.", "stage")
    num_generations: Annotated[int, Field(ge=2)] = option(
        4, "Completions per prompt",
        "The group size: a prompt's completions are compared with each other. The batch size counts prompts.", "stage",
        search_terms="group size, rollouts")
    max_completion_length: Auto | Count = option(
        AUTO, "Max completion length",
        "The longest answer, in tokens. Auto is 256, or twice the length reward's target.", "stage")
    temperature: Positive = option(
        1.0, "Temperature", "The temperature at which completions are sampled.", "stage")
    beta: Auto | Weight = option(
        AUTO, "KL penalty (beta)",
        "The penalty for drifting from the reference model. Auto is 0 for GRPO and 0.05 for RLOO.", "stage",
        search_terms="kl, kl coefficient, kl divergence")
    distill_beta: Annotated[float, Field(ge=0, le=1)] = option(
        1.0, "Divergence (beta)",
        "1 is the reverse KL, which keeps to what the teacher finds likely; 0 the forward KL, which covers all that it "
        "may say. Between them is the Jensen-Shannon divergence.", "stage", search_terms="distillation loss, jsd")

    eval_dataset: DataSets | None = option(
        None, "Validation data", "Data to validate on, instead of a part of the training data.", "data",
        search_terms="evaluation data, validation set, test set, dev set")
    val_size: Auto | Annotated[float, Field(ge=0)] = option(
        AUTO, "Validation size",
        "Examples held out at random, by whole prompts: a share below 1, else a count; 0 for none. "
        "Auto takes about 5%, from 8 to 200 examples, and none from fewer than 40.", "data",
        when={"eval_dataset": (None,)}, search_terms="validation split, train test split, holdout")
    max_samples: Count | None = option(
        None, "Max rows per dataset", "Use a random sample of this many rows from each dataset.", "data",
        search_terms="subset, subsample")
    interleave_probs: Annotated[list[Positive], Commas] | None = option(
        None, "Dataset weights", "Each dataset's share of the training examples, such as 3, 1.", "data",
        search_terms="data mixture")
    mix_strategy: Literal["auto", "concat", "interleave_under", "interleave_over"] = option(
        AUTO, "Mixing strategy",
        "Concat takes each example once. "
        "To meet the weights, interleave_under leaves examples out and interleave_over repeats some. "
        "Auto is interleave_over with weights, else concat.", "data")
    cutoff_len: Auto | Count = option(
        AUTO, "Max sequence length",
        "The longest example, in tokens. Auto fits the data, as far as the model's context and memory allow.", "data",
        search_terms="context length, context window, max length, max seq len, max tokens, oom, out of memory, vram")
    long_examples: Literal["whole", "truncate", "drop", "refuse"] = option(
        "whole", "Overlong examples",
        "Whole never cuts an answer: it splits plain text, and counts any other such example as unusable. "
        "Or truncate them all, drop them however many they are, or refuse the run.", "data",
        search_terms="truncation")
    block_size: Auto | Count = option(
        AUTO, "Block size",
        "Long plain text is split into blocks of this many tokens, and a pack holds as many. "
        "Auto is cutoff_len if you set that; else 2048 with packing, and 4096 without.", "data",
        search_terms="chunk size, pack size")
    max_dropped_share: float = option(
        0.25, "Unusable rows allowed",
        "The run is refused when more than this share of a dataset's rows, and more than five, cannot be used.", "data",
        ge=0, le=1)
    dataset_seed: Seed = option(
        42, "Data seed", "Seeds the sample of rows, the validation split and the mixing.", "data")

    columns: dict[str, str | list[str]] = option(
        {}, "Column mapping",
        "Which column holds what, such as {prompt: text, response: category}. A list joins several columns into one "
        "prompt, or one JSON answer. a.b reaches into a nested value.", "reading",
        search_terms="multiple columns, nested fields, json output, extraction")
    column_types: dict[str, Literal["text", "number", "boolean", "json"]] = option(
        {}, "Types in a JSON answer",
        "Such as {zip: text}; or number, boolean or json. Any other column has the type that all its cells share, "
        "or else text.", "reading")
    file_splits: dict[str, Literal["train", "validation", "test", "ignore"]] = option(
        {}, "Splits of a folder's files",
        "What a file is for, where its name does not say, such as {blood_test.csv: train}; or validation, test or "
        "ignore.", "reading", search_terms="holdout, test file")
    data_formatter_template: str | None = option(
        None, "Row template", "Writes each row as one text, with {{column}} slots. No chat template is applied to it.",
        "reading", search_terms="prompt template, formatting function")
    response_template: str | None = option(
        None, "Response template",
        "The marker before the answer, in a row template or in plain text. Only what follows it is trained.", "reading")
    model_name: str | None = option(
        None, "Assistant's name", "Replaces {{name}} in the data.", "reading")
    model_author: str | None = option(
        None, "Assistant's author", "Replaces {{author}} in the data.", "reading")
    sheet: str | dict[str, str] | None = option(
        None, "Sheet", "The sheet to read from a workbook. For several files, also by file: {a.xlsx: June}.",
        "reading", search_terms="excel, worksheet, tab")
    header_row: RowNumber | dict[str, RowNumber] | None = option(
        None, "Header row",
        "The row with the column names, as a spreadsheet numbers it; 0 if there is none. Left empty, it is found.",
        "reading", search_terms="skiprows, title, no header")
    read_hidden_rows: bool = option(
        False, "Read hidden rows", "Also read the rows of a workbook that are filtered out or hidden.", "reading",
        search_terms="excel, autofilter")
    dataset_encoding: str | dict[str, str] | None = option(
        None, "File encoding",
        "Such as cp1250 or shift_jis, for files that are not in Unicode. Also by file: {a.csv: cp1250}.", "reading",
        search_terms="charset, mojibake")
    dataset_dir: InputFolder | None = option(
        None, "Data folder", "Holds dataset_info.json; relative data paths are also looked for here.", "reading")
    streaming: bool = option(
        False, "Streaming",
        "Tokenize while training, and audit only the first 1,000 rows of each dataset. Needs max_steps.", "reading")
    buffer_size: Count = option(
        4096, "Shuffle buffer", "A stream is shuffled within this many examples.", "reading",
        when={"streaming": (True,)})

    default_system: str | None = option(
        None, "System prompt", "Given to every conversation that has none of its own.", "prompting",
        search_terms="system message")
    chat_template: TemplateOrFile | None = option(
        None, "Chat template",
        "Instead of the model's own: plain, alpaca, chatml, llama3, mistral, gemma, a .jinja file, or Jinja itself.",
        "prompting", search_terms="prompt format, jinja")
    tools_prompt: Literal["native", "hermes", "react"] = option(
        "native", "Tool call format",
        "Native leaves them to the chat template, and uses hermes if that would drop them.", "prompting",
        search_terms="function calling, agent")
    enable_thinking: Auto | bool = option(
        AUTO, "Enable thinking",
        "Whether the model reasons before it answers. Auto is on if the training answers have reasoning. "
        "Off leaves the data's reasoning out.", "prompting",
        search_terms="reasoning, chain of thought, no_think")
    add_special_tokens: Names | None = option(
        None, "New special tokens",
        "Tokens to add to the vocabulary, such as <think>, </think>. Their embeddings are trained.", "prompting",
        search_terms="vocabulary, resize embeddings")
    special_tokens: dict[TokenRole, str] = option(
        {}, "PAD, EOS, BOS and UNK tokens",
        "Such as {pad_token: <PAD>}. Those that the tokenizer lacks are added and trained.", "prompting",
        search_terms="eos, stop token, end token, padding token")
    train_on_prompt: bool = option(
        False, "Train on prompts", "Compute the loss on prompts too, not only on answers.", "prompting",
        search_terms="loss masking, completion only")
    mask_history: bool = option(
        False, "Train on the last turn only",
        "A conversation's earlier answers are context, and are masked from the loss.", "prompting",
        search_terms="loss masking, multi-turn")
    loss_scale: Literal["default", "react", "ignore_empty_think"] | dict[str, Weight] = option(
        "default", "Loss weights",
        'Weights for parts of an answer: react, ignore_empty_think, or rules such as {"Action:": 2, "/[0-9]+/": 3}.',
        "prompting")

    lora_rank: Count = option(
        16, "LoRA rank", "The adapter's size. A higher rank can learn more and takes more memory.", "lora",
        search_terms="rank")
    lora_alpha: Auto | Positive = option(
        AUTO, "LoRA alpha", "The adapter's output is scaled by alpha / rank. Auto is twice the rank.", "lora",
        search_terms="alpha")
    lora_dropout: Share = option(
        0.0, "LoRA dropout", "The share of the adapter's inputs that is zeroed while training.", "lora",
        search_terms="dropout")
    lora_target: Names = option(
        ["all"], "Target modules",
        "Names such as q_proj, v_proj; or all, for every linear layer but the LM head and a MoE's experts and routers.",
        "lora", search_terms="all-linear")
    lora_experts: bool = option(
        False, "LoRA on the experts",
        "Give each routed expert an adapter too. It can learn more, and takes far more memory and time.", "experts",
        search_terms="moe, mixture of experts, target_parameters")
    additional_target: Names | None = option(
        None, "Modules to save", "Modules that are also trained in full, such as embed_tokens, lm_head, norm.", "lora")
    use_dora: bool = option(
        False, "DoRA", "Learn the weights' magnitude apart from their direction. It is slower.", "lora")
    use_rslora: bool = option(
        False, "rsLoRA", "Scale by alpha over the rank's square root, which suits high ranks.", "lora")
    loraplus_lr_ratio: Positive | None = option(
        None, "LoRA+ ratio", "The adapter's B matrices get this many times the learning rate, such as 16.", "lora")
    pissa_init: bool = option(
        False, "PiSSA", "Initialize the adapter from the base weights' principal components, not from zero.", "lora")
    pissa_iter: Annotated[int, Field(ge=-1)] = option(
        16, "PiSSA iterations", "The iterations of the fast SVD; -1 for the exact SVD.", "lora", when=PISSA)
    pissa_convert: bool = option(
        True, "Convert PiSSA", "Also save a plain LoRA adapter for the original base model, in pissa_converted.",
        "lora", when=PISSA)
    freeze_trainable_layers: int = option(
        2, "Trainable layers", "Train this many of the last layers. A negative number takes the first layers.", "lora",
        search_terms="unfreeze")
    num_virtual_tokens: Count = option(
        16, "Virtual tokens", "The soft prompt's length: the trained tokens that go before every example.", "lora",
        search_terms="soft prompt")
    prompt_tuning_init_text: str | None = option(
        None, "Initial prompt text",
        "The soft prompt starts as this text, repeated or cut to fit. Left empty, it starts as random tokens.", "lora")

    image_max_pixels: Count = option(
        768 * 768, "Max image pixels", "A larger image is scaled down to this many pixels.", "vision",
        search_terms="image size, resolution")
    do_image_splitting: Auto | bool = option(
        AUTO, "Image splitting",
        "Cut each image into tiles. Without it, a model such as SmolVLM sees less detail, in a tenth of the tokens. "
        "Auto keeps the model's setting.", "vision")
    freeze_vision_tower: bool = option(
        True, "Freeze the vision tower", "Do not train the image encoder.", "vision",
        search_terms="vision encoder, vit")
    freeze_multi_modal_projector: bool = option(
        True, "Freeze the projector", "Do not train the layers between the vision tower and the language model.",
        "vision")

    learning_rate: Auto | Positive = option(
        AUTO, "Learning rate",
        "Auto follows the model's size: for LoRA, 1e-3 at 135M parameters and 2e-4 at 8B. "
        "Full takes a tenth of that, and freeze a third. Prompt tuning takes 0.03. Stages other than sft take less. "
        "An encoder takes 1e-4 in full, and less if it is larger than MiniLM.",
        "optimizer", forwarded=True, search_terms="lr, step size")
    max_steps: Count | None = option(
        None, "Max steps", "Train for this many optimizer steps, instead of a number of epochs.", "optimizer",
        search_terms="steps, iterations")
    num_train_epochs: Positive = option(
        3.0, "Epochs",
        "Passes over the data. In sft, the default rises to at most 12 for questions on documents, and for a small "
        "dataset whose answers are labels or JSON. A classifier's default follows its rows, from 2 to 20.", "optimizer",
        when={"max_steps": (None,)}, forwarded=True)
    per_device_train_batch_size: Count = option(
        8, "Batch size",
        "Examples in a batch, on each device. It does not affect memory: a step is computed in micro-batches that fit.",
        "optimizer", search_terms="bs, effective batch size, global batch size")
    gradient_accumulation_steps: Count = option(
        1, "Gradient accumulation", "How many batches make one optimizer step.", "optimizer",
        search_terms="grad accum, effective batch size, global batch size")
    packing: Auto | bool = option(
        AUTO, "Packing",
        "Count a batch in packs of block_size tokens, not in examples. "
        "That gives fewer and larger steps, and is no faster. Auto packs for the stage pt.", "optimizer",
        search_terms="sequence packing")
    lr_scheduler_type: Schedule = option(
        "cosine", "Learning rate schedule", "How the learning rate changes after the warm-up.", "optimizer",
        forwarded=True, search_terms="scheduler, lr schedule, lr decay")
    warmup_steps: Annotated[float, Field(ge=0)] | None = option(
        None, "Warm-up steps", "The length of the warm-up in steps. A number below 1 is a share of the run.",
        "optimizer", when=HAS_WARMUP, search_terms="warmup")
    warmup_ratio: Share = option(
        0.05, "Warm-up ratio", "The share of the steps over which the learning rate rises from zero.", "optimizer",
        when={"warmup_steps": (None,)} | HAS_WARMUP, search_terms="warmup")
    optim: Optimizer = option(
        "adamw_torch_fused", "Optimizer",
        "Adafactor, the 8-bit ones, GaLore and APOLLO need less memory than AdamW. The last two are not for adapters.",
        "optimizer", forwarded=True, search_terms="adam, adamw")
    optim_args: str | None = option(
        None, "Optimizer arguments", "Such as rank=64, update_proj_gap=100, scale=0.25.", "optimizer", forwarded=True,
        when={"optim": LOW_RANK_OPTIMIZERS})
    neftune_noise_alpha: Positive | None = option(
        None, "NEFTune alpha", "Noise on the embeddings while training, such as 5. It turns the fast path off.",
        "optimizer", forwarded=True)
    weight_decay: float = option(
        0.0, "Weight decay", "Pulls the trained weights towards zero.", "optimizer", forwarded=True, ge=0,
        search_terms="wd, l2, regularization")
    max_grad_norm: float = option(
        1.0, "Gradient clipping", "Larger gradients are scaled down to this norm; 0 for no clipping.", "optimizer",
        forwarded=True, ge=0, search_terms="grad clip, nan, exploding gradients")
    train_sampling_strategy: Literal["random", "sequential"] = option(
        "random", "Sampling order",
        "Random shuffles the examples anew for each epoch. Sequential keeps the file's order.", "optimizer",
        forwarded=True, search_terms="shuffle")
    seed: Seed = option(
        42, "Seed", "Seeds the adapter's initial weights, the order of examples and dropout.", "optimizer",
        forwarded=True, search_terms="random seed, reproducibility")

    logging_steps: Auto | Epoch | Count = option(
        AUTO, "Log every", "Steps between points of the curve. Auto is 1, and up to 10 in very long runs.", "progress",
        search_terms="log interval")
    eval_steps: Auto | Epoch | Count = option(
        AUTO, "Validate every",
        "Steps between validations; the last step is always validated. Auto keeps it near a tenth of the run's time.",
        "progress", search_terms="eval interval, evaluation frequency")
    eval_first_step: Auto | bool = option(
        AUTO, "Validate the first step",
        "Gives the validation curve its starting point. Auto is on, unless eval_steps is set.", "progress")
    eval_samples: Annotated[int, Field(ge=0)] = option(
        3, "Sample answers", "How many validation prompts the model answers at each validation, for the run's page.",
        "progress")
    predict_with_generate: bool = option(
        False, "Generate during validation",
        "Answer every validation prompt at each validation, and log metrics such as exact match and ROUGE. It is slow.",
        "progress", search_terms="rouge, bleu")
    keep_best_checkpoint: Auto | bool = option(
        AUTO, "Keep the best checkpoint",
        "Save at each best validation, and keep that checkpoint. With save_steps set, auto keeps it only if it is the "
        "result.", "progress")
    load_best_model_at_end: Auto | bool = option(
        AUTO, "Load the best at the end",
        "Auto makes the best checkpoint the result if it clearly beats the last step on the task's own metric. "
        "True takes the lowest validation loss or highest reward, and false the last step.", "progress",
        search_terms="best checkpoint, best model")
    save_steps: Auto | Epoch | Count = option(
        AUTO, "Save every", "Steps between checkpoints. Auto is a tenth of the run, from 10 to 500 steps.", "progress",
        forwarded=True, search_terms="checkpoint, checkpoint interval")
    save_total_limit: Auto | Count = option(
        AUTO, "Checkpoints kept", "Older checkpoints are removed. Auto keeps 10 adapters or 2 models.", "progress",
        search_terms="disk space")
    plot_loss: bool = option(
        True, "Save charts", "Draw the loss curves as PNG files in the run's folder.", "progress")

    early_stopping_steps: Count | None = option(
        None, "Early stopping patience", "End the run after this many validations in a row without a better result.",
        "rules", search_terms="early stopping, overfitting")
    early_stopping_threshold: Weight = option(
        0.0, "Early stopping threshold", "A result counts as better only if it improves by more than this.", "rules")
    target_loss: Positive | None = option(
        None, "Target loss", "End the run once the validation loss is this low; without validation, the loss.", "rules")
    max_minutes: Positive | None = option(
        None, "Time limit", "End the run after this many minutes of training, counted across resumes.", "rules",
        search_terms="timeout, time budget")
    rules: dict[str, Literal["stop", "save", "evaluate", "log"]] = option(
        {}, "Rules", "Conditions on the logged metrics, each with an action, such as {grad_norm > 50: save}.", "rules",
        search_terms="stop rules")
    trainer_controller_config_file: InputFile | None = option(
        None, "Trainer controller file", "Rules in fms-hf-tuning's format.", "rules")
    auto_resume: Annotated[int, Field(ge=0)] = option(
        0, "Resume after a crash", "How many times a crashed run restarts by itself, from its last checkpoint.",
        "rules", search_terms="resume, restart, retry")
    stall_minutes: Positive = option(
        15.0, "Stall warning", "A run that shows no progress for this many minutes is flagged, and left running.",
        "rules", search_terms="hang")
    callbacks: ClassNames | None = option(
        None, "Callbacks",
        "TrainerCallback classes, as package.module:Class or file.py:Class. They need trust_remote_code.", "rules")

    sweep: dict[str, list[str | None] | str] = option(
        {}, "Search space",
        "A list or a range for each option to vary, such as {lora_rank: [8, 32], learning_rate: 1e-4..3e-3}. "
        "Start then makes many runs, and ranks them.", "sweep",
        search_terms="hyperparameter search, hpo, grid search, optuna")
    sweep_trials: Auto | Annotated[int, Field(ge=1, le=1000)] = option(
        AUTO, "Trials", "How many runs. Auto is every combination of lists, and 12 where there is a range.", "sweep")
    sweep_measure: SweepMetric = option(
        AUTO, "Rank by",
        "The metric that ranks the trials. Auto is the validation loss; for GRPO and RLOO, the reward; "
        "for a classifier, the accuracy.", "sweep")
    sweep_pruning: bool = option(
        True, "Pruning", "End a trial that is worse than the median of the finished trials at the same point.", "sweep")

    report_to: Annotated[list[Tracker], Commas] | None = option(
        None, "Trackers", "Any of tensorboard, wandb, mlflow, trackio, aim. The run's own log is always kept.",
        "trackers", search_terms="weights & biases, weights and biases, w&b, experiment tracking, logger")
    experiment: str = option(
        "tuneboard", "Experiment", "The project or experiment that a tracker files the run under.", "trackers",
        pattern=r"^[\w .-]+$")
    exp_metadata: dict[str, str] = option(
        {}, "Experiment metadata", "Recorded beside the options, such as {team: search}.", "trackers")
    aim_repo: OutputPath | None = option(
        None, "Aim repository", "Left empty, trackers/aim in the workspace.", "trackers")
    mlflow_tracking_uri: Url | None = option(
        None, "MLflow tracking URI", "Left empty, $MLFLOW_TRACKING_URI, or else trackers/mlflow.db in the workspace.",
        "trackers")
    training_logs_filename: str | None = option(
        None, "Extra log file", "A file in the run's folder that gets the losses in fms-hf-tuning's format.",
        "trackers", pattern=r"^\w[\w-]*_logs?\.jsonl$")

    model_revision: str | None = option(
        None, "Revision", "A branch, tag or commit of a Hub model. The run records the commit that it used.", "model",
        search_terms="branch, commit")
    adapter_name_or_path: ModelName | None = option(
        None, "Start from an adapter", "A run's name, or a LoRA adapter's folder. It is merged into the model first.",
        "model")
    tokenizer_name_or_path: ModelName | None = option(
        None, "Tokenizer", "A Hub id or a folder, instead of the model's own.", "model")
    model_hub: Literal["huggingface", "modelscope"] = option("huggingface", "Hub", "Where an id is looked up.", "model")
    cache_dir: OutputPath | None = option(
        None, "Cache folder", "Where models are downloaded to, instead of the hub's usual cache.", "model",
        search_terms="download folder")
    trust_remote_code: bool = option(
        False, "Trust remote code",
        "Allow Python code that comes with a model, and reward files and callbacks. It runs with your permissions.",
        "model")
    rope_scaling: Literal["linear", "dynamic", "yarn", "llama3"] | None = option(
        None, "RoPE scaling", "Extends the model's context length to cutoff_len. If that is auto, by up to four times.",
        "model", search_terms="long context, context extension")
    embedding_size_multiple_of: Count = option(
        1, "Pad the vocabulary", "When tokens are added, the embeddings grow to a multiple of this many rows.", "model")

    dtype: Literal["auto", "float32", "bfloat16", "float16"] = option(
        AUTO, "Weight dtype", "Auto is 16 bits for an adapter on a GPU, and float32 otherwise.", "hardware",
        search_terms="precision, fp32")
    bf16: Auto | bool = option(
        AUTO, "bf16 mixed precision",
        "Compute in bfloat16. Auto uses it on a GPU that supports it, and on a CPU where it proves faster.", "hardware",
        forwarded=True, search_terms="bfloat16, mixed precision, amp")
    fp16: Auto | bool = option(
        AUTO, "fp16 mixed precision", "Compute in float16. Auto uses it on a GPU without bfloat16.", "hardware",
        forwarded=True, search_terms="float16, half precision, mixed precision, amp, nan")
    quantization_bit: Annotated[Literal[4, 8] | None, Digits] = option(
        None, "Quantization bits", "Hold the frozen base weights in 4 bits (QLoRA) or 8, to save memory.", "hardware",
        search_terms="qlora, 4-bit, 8-bit, int4, int8, quantization, quantize, oom, out of memory, vram")
    quantization_method: Literal["bnb", "torchao", "eetq", "hqq"] = option(
        "bnb", "Quantization method", "bitsandbytes and HQQ have 4 and 8 bits. torchao and EETQ have 8.", "hardware",
        when={"quantization_bit": (4, 8)}, search_terms="bitsandbytes")
    quantization_type: Literal["nf4", "fp4"] = option(
        "nf4", "4-bit type", "NF4 fits the distribution of weights better than FP4.", "hardware", when=BNB_4BIT)
    double_quantization: bool = option(
        True, "Double quantization", "Quantize the scales too, which saves 0.4 bits a weight.", "hardware",
        when=BNB_4BIT, search_terms="nested quantization")
    bnb_4bit_compute_dtype: Literal["auto", "float32", "bfloat16", "float16"] = option(
        AUTO, "4-bit compute dtype", "The dtype that weights are dequantized to. Auto is the weight dtype.", "hardware",
        when=BNB_4BIT)
    flash_attn: Literal["auto", "disabled", "sdpa", "fa2", "fa3"] = option(
        AUTO, "Attention implementation",
        "fa2 and fa3 are FlashAttention. Disabled is transformers' eager attention. "
        "Any but auto turns the fast path off.", "hardware",
        search_terms="flash attention, flash attention 2, eager attention")
    shift_attn: bool = option(
        False, "Shifted sparse attention",
        "LongLoRA's way to train faster on long examples: attention stays within groups of a quarter of the max "
        "sequence length. Validation and answers have full attention.", "hardware",
        search_terms="long context, longlora, s2-attn")
    device_map: Literal["auto", "balanced", "sequential"] | None = option(
        None, "Device map",
        "Splits the layers of a model that is too large for one GPU over several, which work in turn.", "hardware",
        search_terms="model parallelism")
    max_memory: dict[str, str] = option(
        {}, "Max memory per device", "The most that the weights may take on each device, such as {0: 20GiB, 1: 24GiB}.",
        "hardware", when={"device_map": ("auto", "balanced", "sequential")})
    gradient_checkpointing: Auto | bool = option(
        AUTO, "Gradient checkpointing",
        "Saves memory by recomputing activations, which takes up to 50% more time. "
        "Auto uses it in as few layers as memory demands.", "hardware",
        search_terms="recomputation, oom, out of memory, vram")
    checkpointed_layers: Auto | Annotated[int, Field(ge=0)] = option(
        AUTO, "Checkpointed layers", "How many layers to start with. More follow if an example does not fit.",
        "hardware", when={"gradient_checkpointing": (AUTO, True)})
    max_tokens_per_pass: Auto | Count = option(
        AUTO, "Max tokens per micro-batch",
        "A step is split into micro-batches of at most this many tokens, with the same gradient. "
        "Auto follows the free memory.", "hardware",
        search_terms="micro-batch, oom, out of memory, vram")
    gpu_memory_fraction: float = option(
        1.0, "GPU memory fraction", "The largest share of the GPU's memory (VRAM) that the run may take.", "hardware",
        gt=0, le=1, when={"use_cpu": (False,)}, search_terms="vram limit")
    fast_path: bool = option(
        True, "Fast path",
        "Computes the same gradient without padding or a full tensor of logits. "
        "Turned off, the stock code of transformers and TRL runs.", "hardware", search_terms="speed, padding-free")
    torch_compile: Auto | bool = option(
        AUTO, "torch.compile",
        "Compiling takes a minute or so, and then steps are faster on a GPU. Auto compiles for a long run on a GPU.",
        "hardware", when={"fast_path": (True,)}, search_terms="speed, dynamo, inductor")
    cuda_graphs: Auto | bool = option(
        AUTO, "CUDA graphs",
        "Record the GPU's work once and replay it, so that it does not wait for Python. "
        "Auto does so for a run of 200 steps or more.",
        "hardware", when={"fast_path": (True,), "use_cpu": (False,)}, search_terms="speed, capture, launch overhead")
    use_cpu: bool = option(
        False, "Train on the CPU", "Leave the GPU alone, even if there is one.", "hardware", forwarded=True,
        search_terms="cpu")

    num_processes: Auto | Count = option(
        AUTO, "Processes",
        "For multi-GPU training: one for each GPU, over all machines. "
        "Auto is one per machine, or as many as gpu_ids names.", "devices",
        search_terms="multi-gpu, number of gpus, ddp, data parallel, distributed, world size, nproc_per_node")
    gpu_ids: Names | None = option(
        None, "GPUs", "Such as 0, 1. Left empty, the run takes whichever are free first.", "devices",
        when={"use_cpu": (False,)}, search_terms="multi-gpu, cuda_visible_devices")
    deepspeed: PresetOrJsonFile | None = option(
        None, "DeepSpeed", "zero1, zero2, zero3, zero2_offload, zero3_offload, or a JSON file of your own.", "devices",
        search_terms="zero, zero1, zero2, zero3, offload, sharding, multi-gpu")
    fsdp: Literal["full_shard", "full_shard_offload"] | None = option(
        None, "FSDP2", "Shards the weights over the GPUs. Without this or DeepSpeed, each GPU holds a copy (DDP).",
        "devices", search_terms="offload, sharding, multi-gpu")
    cp_size: Count = option(
        1, "Context parallelism", "This many GPUs share each example. It needs FSDP2.", "devices",
        search_terms="ring attention")
    sp_size: Count = option(
        1, "Sequence parallelism", "This many GPUs share each example. It needs DeepSpeed.", "devices",
        search_terms="ulysses")
    num_machines: Count = option(
        1, "Machines", "The nodes of a multi-node run. They must all see the run's folder.", "devices",
        search_terms="multi-node, nodes, nnodes")
    machine_rank: Annotated[int, Field(ge=0)] = option(
        0, "Machine rank",
        "This machine's number. Machine 0 creates the run, and the others join it at its output_dir.", "devices",
        search_terms="node rank")
    main_process_ip: str | None = option(
        None, "Main process address", "Machine 0's address, as the others reach it.", "devices", pattern=r"^[\w.:-]+$",
        runs_code=True)  # Ranks unpickle what the others send.
    main_process_port: Port | None = option(
        None, "Main process port", "Left empty, a free port on one machine, and 29500 on several.", "devices")
    accelerate_config_file: InputFile | None = option(
        None, "accelerate config file", "A file that accelerate config wrote.", "devices", runs_code=True)
    accelerate_launch_args: OpaqueArguments = option(
        {}, "accelerate flags", "Flags of accelerate launch, such as {dynamo_backend: inductor}.", "devices",
        runs_code=True)
    slurm: bool = option(
        False, "Submit to Slurm", "Its nodes must see this installation and the run.", "devices",
        search_terms="sbatch, cluster, hpc")
    slurm_args: OpaqueFlags = option(
        {}, "Slurm flags", "Long flags of sbatch, such as {partition: gpu, time: 120}.", "devices",
        when={"slurm": (True,)}, runs_code=True)

    run_name: str | None = option(
        None, "Run name", "Left empty, the run is named after its data.", "output", max_length=100)
    output_dir: OutputPath | None = option(
        None, "Output folder", "A new or empty folder for the run, instead of one in the workspace.", "output",
        search_terms="output directory, save path")
    overwrite_output_dir: bool = option(
        False, "Replace an earlier run",
        "If the folder holds an earlier run, move that to .replaced beside it. Other folders are never touched.",
        "output")
    save_model_dir: OutputPath | None = option(
        None, "Copy the result to", "A new or empty folder, which gets the final weights and tokenizer.", "output")
    lora_post_process_for_vllm: bool = option(
        False, "Adapters for vLLM", "Checkpoints and the result keep the added tokens' embeddings in a separate file.",
        "output")
    extra_args: OpaqueArguments = option(
        {}, "Extra trainer arguments",
        "Passed unchanged to the stage's config in TRL, such as {adam_beta2: 0.95}. "
        "Their names may change with TRL's releases.", "output", search_terms="TrainingArguments, SFTConfig")
    # fmt: on

    @staticmethod
    def partial(**values: Any) -> "Options":
        """These values and the defaults, for code that needs no model or no data: either may be left out."""
        return Options(**PLACEHOLDERS | values)

    @property
    def stage_spec(self) -> Stage:
        return STAGES[self.stage]

    @property
    def tuner(self) -> Tuner:
        return TUNERS[self.finetuning_type]

    @property
    def metric(self) -> str:
        """The stage's `metric`. But with several labels a row, accuracy would give a nearly right row nothing."""
        return "micro_f1" if self.effective("multi_label") is True else self.stage_spec.metric

    @property
    def result_metrics(self) -> tuple[str, ...]:
        """The stage's `result_metrics`, with the same exception."""
        return ("eval_micro_f1", "eval_loss") if self.metric == "micro_f1" else self.stage_spec.result_metrics

    @property
    def trains_adapter(self) -> bool:
        """Whether the result is an adapter, and not a whole model."""
        return self.tuner.is_adapter

    @property
    def is_plain_lora(self) -> bool:
        """Whether the result is LoRA's two matrices and nothing else, which is all that vLLM takes."""
        has_more = self.use_dora or self.additional_target or self.stage_spec.head
        return self.applies("lora_rank") and not has_more

    @property
    def virtual_tokens(self) -> int:
        """How many trained tokens precede each example."""
        return self.num_virtual_tokens if self.tuner.prepends_tokens else 0

    @property
    def processes(self) -> int:
        """The world size: the number of processes over all machines."""
        if self.num_processes != AUTO:
            return self.num_processes
        gpu_ids = self.effective("gpu_ids")
        per_machine = len(gpu_ids) if gpu_ids and not self.device_map else 1
        return self.num_machines * per_machine

    @property
    def sequence_parallel_size(self) -> int:
        """How many processes share each example, by context or sequence parallelism."""
        return self.effective("cp_size") * self.effective("sp_size")

    @property
    def global_batch_size(self) -> int:
        """The examples in one optimizer step, over all processes."""
        data_parallel_size = self.processes // self.sequence_parallel_size
        return self.per_device_train_batch_size * self.gradient_accumulation_steps * data_parallel_size

    @property
    def is_online(self) -> bool:
        """Whether it learns from completions that it generates."""
        return self.stage_spec.is_online

    @property
    def completions_per_prompt(self) -> int:
        return self.num_generations if self.applies("num_generations") else 1

    @property
    def data_decides_thinking(self) -> bool:
        """Whether `enable_thinking: auto` goes by the answers in the data. Otherwise it is the template's default."""
        has_answers = not (self.is_online or self.stage_spec.dataset_type.is_plain_text)
        return has_answers and self.effective("loss_scale") != "ignore_empty_think"

    @property
    def packs(self) -> bool:
        return self.stage_spec.packs_by_default if self.packing == AUTO else self.effective("packing") is True

    @property
    def builtin_rewards(self) -> list[str]:
        """The names of the built-in rewards in use."""
        if not self.stage_spec.has_rewards:
            return []
        names: list[str] = list(self.reward_funcs or [])
        if self.reward_pattern:
            names.append("pattern")
        if self.reward_length:
            names.append("length")
        has_reward = names or self.reward_model or self.reward_file
        return list(dict.fromkeys(names)) if has_reward else ["exact_match"]

    @property
    def kl_weight(self) -> float:
        return self.stage_spec.default_kl_weight if self.beta == AUTO else self.beta

    @property
    def needs_reference(self) -> bool:
        """Whether the loss needs a reference model: the model as it was before training."""
        return self.stage_spec.needs_reference(self)


OPTIONS = declared(Options)
