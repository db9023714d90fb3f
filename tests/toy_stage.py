"""A stage that the product knows nothing of: it sorts texts into labels, with an encoder model and a linear head."""

import json

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch.nn.functional import cross_entropy
from transformers import Trainer, TrainingArguments

from core.config.dataset_types import PROMPT_COMPLETION
from core.config.families import Family
from core.config.stages import Stage
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.data.tokens.sequences import Rendered
from core.evaluate.cases import Case
from core.evaluate.evaluators import HeadEvaluator
from core.lazy import Lazy
from core.model.batches import padded_batch
from core.model.heads import attach_head, without_peft
from core.train.micro_batches import MicroBatchOutput
from core.train.trainer import BaseTrainer

HEAD_FILE = "label_head.safetensors"


class LabelEncoder(Encoder):
    """The prompt becomes the tokens, and the response the label. It needs no chat template and no EOS token."""

    def __init__(self, source, tokenizer, options, today):
        self.tokenizer = tokenizer
        self.vision = None

    def fingerprint(self):
        return f"labels {self.tokenizer.backend_tokenizer.to_str()}"

    def render(self, example, remarks):
        *_, prompt, response = example.messages
        return [Rendered(prompt["content"], [], 0, metadata={"label": response["content"]})]

    def tokenize(self, examples):
        return [[self._encode(rendered) for rendered in example] for example in examples]

    def _encode(self, rendered):
        input_ids = self.tokenizer.encode(rendered.text)
        return Encoded(input_ids, [(1, len(input_ids), 1.0)], metadata=rendered.metadata)


class Classifier(torch.nn.Linear):
    def __init__(self, hidden_size, labels):
        super().__init__(hidden_size, len(labels))
        self.labels = labels


def classifier_of(model):
    return without_peft(model).classifier


def label_logits(model, classifier, batch):
    """The logits (rows, labels), from the mean of each row's hidden states."""
    hidden = model(**batch).last_hidden_state
    mask = batch["attention_mask"][..., None]
    return classifier((hidden * mask).sum(1) / mask.sum(1))


class LabelHead:
    def create(self, model, inputs):
        data = inputs.data
        sequences = [data.examples.sequences_of(example)[0] for example in (*data.train, *data.validation)]
        self._attach(model, sorted({sequence.metadata["label"] for sequence in sequences}))

    def load(self, model, folder):
        with safe_open(folder / HEAD_FILE, "pt") as file:
            self._attach(model, json.loads(file.metadata()["labels"]))
        classifier_of(model).load_state_dict(load_file(folder / HEAD_FILE))

    def save(self, model, folder):
        classifier = classifier_of(model)
        save_file(classifier.state_dict(), folder / HEAD_FILE, {"labels": json.dumps(classifier.labels)})

    @torch.no_grad()
    def logits(self, model, sequences, vision):
        return label_logits(model, classifier_of(model), padded_batch(sequences, model, vision)).cpu()

    def describe(self, model, logits):
        return classifier_of(model).labels[logits.argmax()]

    def _attach(self, model, labels):
        attach_head(model, "classifier", Classifier(model.config.hidden_size, labels).to(model.device))


HEAD = LabelHead()


class LabelTrainer(BaseTrainer, Trainer):
    config_class = TrainingArguments

    def dummy_example(self, sequence):
        return sequence._replace(metadata={"label": classifier_of(self.model).labels[0]})

    def compute_micro_batch(self, model, sequences):
        classifier = classifier_of(self.model)
        logits = label_logits(model, classifier, padded_batch(sequences, self.model, None))
        targets = [classifier.labels.index(sequence.metadata["label"]) for sequence in sequences]
        targets = torch.tensor(targets, device=logits.device)
        return MicroBatchOutput(cross_entropy(logits, targets, reduction="sum"), (logits.argmax(1) == targets).sum())


class LabelEvaluator(HeadEvaluator):
    objective_metrics = ("accuracy", "macro_f1")

    def build_cases(self, examples, indices):
        cases = []
        for index in map(int, indices):
            [sequence] = examples.sequences_of(index)
            text = self.encoder.tokenizer.decode(sequence.input_ids, skip_special_tokens=True)
            cases.append(Case(*examples.row_of(index), index, text, sequence, sequence.metadata["label"]))
        return cases

    def evaluate(self, model, progress):
        logits = self.logits(model, [case.encoded_prompt for case in self.cases], progress)
        answers = [self.head.describe(model.loaded.model, row) for row in logits]
        return self.score_answers(answers)


BERT = Family(
    name="bert",
    title="BERT (toy)",
    matches=lambda config: config.get("model_type") == "bert",
    auto_class="AutoModel",
    peft_task_type="FEATURE_EXTRACTION",
    encoder=Lazy(".model.description:text_encoder"),
    unused_modules=("pooler",),
    generates=False,
)
LABELS = Stage(
    name="labels",
    title="Labels (toy)",
    dataset_type=PROMPT_COMPLETION,
    options=("long_examples",),
    families=(BERT,),
    encoder=Lazy(f"{__name__}:LabelEncoder"),
    trainer=Lazy(f"{__name__}:LabelTrainer"),
    head=Lazy(f"{__name__}:HEAD"),
    eval_metrics=("eval_loss", "eval_accuracy"),
    charts=("accuracy", "loss"),
    evaluator=Lazy(f"{__name__}:LabelEvaluator"),
    export_formats=("merged", "adapter"),
)


def make_bert(folder, texts):
    """A tiny random BERT, saved as published ones are: with a masked-LM head, and without a pooler or an EOS token."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
    from transformers import BertConfig, BertForMaskedLM, PreTrainedTokenizerFast, set_seed

    special = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
    backend = Tokenizer(models.WordLevel(unk_token="[UNK]"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    backend.train_from_iterator(
        texts, trainers.WordLevelTrainer(special_tokens=[*special.values()], show_progress=False)
    )
    backend.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, **special)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    set_seed(0)
    BertForMaskedLM(BertConfig(vocab_size=len(tokenizer), max_position_embeddings=64, **sizes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
