"""Tiny random models and data, made on the spot."""

import csv
import json

CHATML = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
COLOURS = ["red", "green", "blue", "black"]
ROWS = [
    {"prompt": f"What colour is box {n}?" + " Tell me." * (n % 3), "response": f"It is {COLOURS[n % 4]}." * (1 + n % 2)}
    for n in range(48)
]
# Unlike ROWS, these have a rule that a tiny model can find.
THINGS = [
    {"prompt": f"Box {n} is for {thing}", "response": colour}
    for n in range(40)
    for thing, colour in zip(("JAM", "PEAS", "SKY", "INK"), COLOURS, strict=True)
]
PAIRS = [
    {"prompt": row["prompt"], "chosen": row["response"], "rejected": "It is " * (1 + n % 3) + COLOURS[(n + 1) % 4]}
    for n, row in enumerate(THINGS[:48])
]
VERDICTS = [
    {"prompt": pair["prompt"], "response": pair[side], "label": side == "chosen"}
    for n, pair in enumerate(PAIRS)
    for side in [("chosen", "rejected", "chosen")[n % 3]]
]

_SIZES = ("hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads", "num_key_value_heads")
SMOL = dict(zip(_SIZES, (576, 1536, 30, 9, 3), strict=True)) | {"vocab_size": 49152, "hidden_act": "silu"}
LLAMA_8B = SMOL | dict(zip(_SIZES, (4096, 14336, 32, 32, 8), strict=True))
LLAMA_8B |= {"vocab_size": 128256, "tie_word_embeddings": False}


def make_tokenizer(template=CHATML, extra_tokens=(), adds_bos=False, merges=(), eos_token="<|im_end|>"):
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast

    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=330,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        special_tokens=["<s>", "<|im_start|>", "<|im_end|>"],
        show_progress=False,
    )
    core.train_from_iterator([*(" ".join(row.values()) + "\n\nuser assistant" for row in ROWS), *merges * 99], trainer)
    core.add_special_tokens(list(extra_tokens))
    if adds_bos:
        core.post_processor = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 0)])
    ends = {"eos_token": eos_token, "pad_token": eos_token}
    return PreTrainedTokenizerFast(tokenizer_object=core, bos_token="<s>", chat_template=template, **ends)


def make_model(folder, kind="llama", template=CHATML, tokenizer=None, **settings):
    from transformers import AutoConfig, AutoModelForCausalLM, set_seed

    tokenizer = tokenizer or make_tokenizer(template)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "max_position_embeddings": 512}
    if kind not in ("gpt2", "bloom"):
        sizes |= {"intermediate_size": 64, "num_key_value_heads": 2}
    ids = {"bos_token_id": tokenizer.bos_token_id, "eos_token_id": tokenizer.eos_token_id, "vocab_size": len(tokenizer)}
    set_seed(0)
    config = AutoConfig.for_model(kind, **{"initializer_range": 0.1} | sizes | ids | settings)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def greedy(folder, messages, tokens=32, model=None, **settings):
    """Stock transformers' answer to a conversation or a question, and the tokens of its prompt."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(folder), model or AutoModelForCausalLM.from_pretrained(folder)
    messages = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
    prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
    output = model.generate(**prompt, max_new_tokens=tokens, do_sample=False, **settings)[0].tolist()
    asked = prompt["input_ids"].shape[1]
    return tokenizer.decode(output[asked:]).removesuffix(tokenizer.eos_token).strip(), output[:asked]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def make_config(model, folder):
    data = write_jsonl(folder / "boxes.jsonl", ROWS)
    return {"model_name_or_path": str(model), "dataset": str(data), "use_cpu": True, "plot_loss": False}


def make_encoder_decoder(folder):
    """A T5, whose tokenizer ends every text with the end token."""
    from tokenizers import processors
    from transformers import T5Config, T5ForConditionalGeneration, set_seed

    tokenizer = make_tokenizer(None)
    ending = processors.TemplateProcessing(single="$A <|im_end|>", special_tokens=[("<|im_end|>", 2)])
    tokenizer.backend_tokenizer.post_processor = ending
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 2, "num_heads": 4, "dropout_rate": 0.0}
    ids = {"vocab_size": len(tokenizer), "eos_token_id": 2, "pad_token_id": 0, "decoder_start_token_id": 0}
    set_seed(0)
    T5ForConditionalGeneration(T5Config(**sizes, **ids)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def make_seeing(folder):
    """An Idefics3, as SmolVLM is. A wide image has more tiles, and its template takes only lists of parts."""
    import transformers as t

    parts = "{% for part in message.content %}{{ '<image>' if part.type == 'image' else part.text }}{% endfor %}"
    tiles = ["<global-img>", *(f"<row_{row}_col_{column}>" for row in (1, 2) for column in (1, 2))]
    tokenizer = make_tokenizer(None, tiles)
    pixels = t.Idefics3ImageProcessorPil(size={"longest_edge": 32}, max_image_size={"longest_edge": 16})
    processor = t.Idefics3Processor(pixels, tokenizer, 1, CHATML.replace("{{ message.content }}", parts))
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    words = sizes | {"model_type": "llama", "vocab_size": len(tokenizer), "eos_token_id": 2, "initializer_range": 0.1}
    config = t.Idefics3Config(
        text_config=words,
        vision_config=sizes | {"image_size": 16, "patch_size": 8},
        image_token_id=processor.image_token_id,
        pad_token_id=0,
    )
    t.set_seed(0)
    t.Idefics3ForConditionalGeneration(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def make_output(folder, model, added=()):
    """A LoRA run's folder, with a log in LLaMA-Factory's form that was resumed once. Returns the model too."""
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer, base = AutoTokenizer.from_pretrained(model), AutoModelForCausalLM.from_pretrained(model)
    if tokenizer.add_tokens([*added], special_tokens=True):
        base.resize_token_embeddings(len(tokenizer), pad_to_multiple_of=64, mean_resizing=False)
    whole = ["embed_tokens", "lm_head"] if added else None
    tuned = get_peft_model(base, LoraConfig(task_type="CAUSAL_LM", init_lora_weights=False, modules_to_save=whole))
    for name, weight in tuned.named_parameters():
        weight.data *= 1.5 if "modules_to_save" in name else 1
    tuned.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    lines = [
        {"current_steps": step, "loss": loss, "lr": 1e-4} for step, loss in ((5, 3.0), (10, 2.0), (10, 2.1), (15, 1.5))
    ]
    lines += [{"current_steps": 15, "eval_loss": 1.7}, {"current_steps": 15}]
    write_jsonl(folder / "trainer_log.jsonl", [line | {"total_steps": 15, "elapsed_time": "0:00:09"} for line in lines])
    return folder, tuned.eval()


def make_encoder(folder, kind="bert", auto_class="AutoModelForMaskedLM", **settings):
    """A BERT or one of its kin, saved as published ones are: with a masked-LM head, and with no EOS token."""
    import transformers as t
    from tokenizers import processors

    backend = make_tokenizer(None, ["[CLS]", "[SEP]"], merges=("Box is for JAM PEAS SKY INK",)).backend_tokenizer
    cls, sep = (("[CLS]", backend.token_to_id("[CLS]")), ("[SEP]", backend.token_to_id("[SEP]")))
    backend.post_processor = processors.TemplateProcessing(single="[CLS] $A [SEP]", special_tokens=[cls, sep])
    special = {"cls_token": "[CLS]", "sep_token": "[SEP]", "pad_token": "<|im_start|>"}
    tokenizer = t.PreTrainedTokenizerFast(tokenizer_object=backend, **special)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "max_position_embeddings": 64}
    sizes["hidden_dim" if kind == "distilbert" else "intermediate_size"] = 64
    ids = {"vocab_size": len(tokenizer), "pad_token_id": 1, "bos_token_id": cls[1], "eos_token_id": sep[1]}
    if kind == "modernbert":
        ids |= {"cls_token_id": cls[1], "sep_token_id": sep[1]}
    t.set_seed(0)
    config = t.AutoConfig.for_model(kind, **sizes | ids | settings)
    getattr(t, auto_class).from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def write_csv(path, rows, encoding="utf-8", above=(), **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows([*above, [*rows[0]], *(row.values() for row in rows)])
    return path
