"""ROUGE and BLEU, in any script."""

from collections.abc import Sequence

import numpy as np
import regex

from core.evaluate.metrics.base import Metric, mean

_UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED_SCRIPTS}]|[^\W{_UNSPACED_SCRIPTS}]+")


def words_of(text: str) -> list[str]:
    """Words in any script, or characters in one without spaces."""
    return _WORD.findall(text.casefold())


def overlap_metrics(answers: Sequence[str], references: Sequence[str]) -> dict[str, Metric]:
    from rouge_score.rouge_scorer import RougeScorer  # It takes a second, which training does without.

    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], tokenizer=_WordTokenizer())
    scores = [scorer.score(reference, answer) for answer, reference in zip(answers, references, strict=True)]
    rouge_types = {"rouge_1": "rouge1", "rouge_2": "rouge2", "rouge_l": "rougeL"}
    metrics = {name: mean([score[rouge_type].fmeasure for score in scores]) for name, rouge_type in rouge_types.items()}
    return metrics | {"bleu": _bleu(answers, references)}


class _WordTokenizer:
    """ROUGE's own tokenizer keeps only a to z and digits."""

    def tokenize(self, text: str) -> list[str]:
        return words_of(text)


def _bleu(answers: Sequence[str], references: Sequence[str]) -> Metric:
    """Corpus BLEU, from 0 to 1."""
    from sacrebleu.metrics.bleu import BLEU

    scorer = BLEU(tokenize=_bleu_tokenizer(references), effective_order=True)
    scores = [scorer.sentence_score(answer, [reference]) for answer, reference in zip(answers, references, strict=True)]
    counts = np.array([[*score.counts, *score.totals, score.sys_len, score.ref_len] for score in scores], float)

    def compute(sums: np.ndarray) -> float:
        *ngrams, answer_length, reference_length = sums.round().astype(int).tolist()
        corpus = BLEU.compute_bleu(
            ngrams[:4], ngrams[4:], answer_length, reference_length, smooth_method="exp", effective_order=True
        )
        return corpus.score / 100

    return Metric(counts, compute)


def _bleu_tokenizer(references: Sequence[str]) -> str:
    """The name of sacreBLEU's tokenizer for the references' script."""
    unspaced = "".join(regex.findall(rf"[{_UNSPACED_SCRIPTS}]", "".join(references)))
    if not unspaced:
        return "13a"
    return "char" if regex.search(r"\P{Han}", unspaced) else "zh"
