"""Special tokens that a run adds to its model's vocabulary."""

import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

# For each new token's id, the tokens that spelt it before.
Spellings = dict[int, list[int]]


def add_tokens(tokenizer: PreTrainedTokenizerBase, tokens: list[str]) -> Spellings:
    known = tokenizer.get_vocab()
    spelt = {token: tokenizer.encode(token, add_special_tokens=False) for token in tokens if token not in known}
    tokenizer.add_tokens(tokens, special_tokens=True)
    return {tokenizer.convert_tokens_to_ids(token): pieces for token, pieces in spelt.items()}


def make_room(model: PreTrainedModel, tokens: int) -> None:
    """Many models have spare rows already."""
    if tokens > model.get_input_embeddings().weight.shape[0]:
        model.resize_token_embeddings(tokens, mean_resizing=False)


@torch.no_grad()
def start_rows(model: PreTrainedModel, spellings: Spellings) -> None:
    """A new token begins as the mean of those that spelt it."""
    make_room(model, max(spellings, default=0) + 1)
    for table in (model.get_input_embeddings().weight, model.get_output_embeddings().weight):
        for token, pieces in spellings.items():
            table[token] = table[pieces or slice(token)].mean(0)
