"""A model of a real size with random weights, and made-up data, for `benchmarks.speed` where nothing can be downloaded.

    python -m benchmarks.made_up FOLDER [--size 1b]

It writes FOLDER/model and FOLDER/alpaca.json. Speed depends on the shapes alone. The losses mean nothing.
"""

import argparse
import json
from pathlib import Path

from core.doctor.tiny import made_up_rows, write_model

_KEYS = ("hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads", "num_key_value_heads")
# The shapes of SmolLM2-135M, Llama 3.2 1B and Llama 3.1 8B.
SIZES = {
    "135m": dict(zip(_KEYS, (576, 1536, 30, 9, 3), strict=True)) | {"vocab_size": 49152},
    "1b": dict(zip(_KEYS, (2048, 8192, 16, 32, 8), strict=True)) | {"vocab_size": 128256},
    "8b": dict(zip(_KEYS, (4096, 14336, 32, 32, 8), strict=True)) | {"vocab_size": 128256},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", choices=SIZES, default="1b")
    parser.add_argument("--words", type=int, default=36, help="in a prompt and in an answer; a word is five tokens")
    parser.add_argument("--repeats", type=int, default=1, help="of each answer, for rows that fill a long cutoff")
    args = parser.parse_args()
    usual = {"dtype": "bfloat16", "tie_word_embeddings": args.size != "8b", "initializer_range": 0.02}
    write_model(args.folder / "model", **SIZES[args.size], **usual)
    rows = made_up_rows(2000, args.words)
    alpaca = [{"instruction": row["prompt"], "input": "", "output": row["response"] * args.repeats} for row in rows]
    (args.folder / "alpaca.json").write_text(json.dumps(alpaca))


if __name__ == "__main__":
    main()
