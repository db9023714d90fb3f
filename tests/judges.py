"""Scripted judges for the stand-in endpoint."""

import re


def texts_of(prompt):
    """The texts of a request to a judge, by their tags' names."""
    mark = re.search(r"tags that end in (\w+)\.", prompt)[1]
    return dict(re.findall(rf"^<(\w+)_{mark}>\n(.*?)\n</\1_{mark}>$", prompt, re.DOTALL | re.MULTILINE))


def by_score(score):
    """A judge that prefers the answer with the higher `score(answer, texts)`."""

    def script(call):
        texts = texts_of(call.prompt)
        a, b = (score(texts[name], texts) for name in ("answer_A", "answer_B"))
        return {"reason": f"A scores {a}, and B {b}.", "winner": "tie" if a == b else "A" if a > b else "B"}

    return script


def always(winner):
    return lambda call: {"reason": "It just is.", "winner": winner}


def fit(answer, texts):
    """An answer that names the prompt's number is best. Of the others, one that is a word in lower case."""
    number = re.search(r"\d+", texts["prompt"])[0]
    return 2 * (number in re.findall(r"\d+", answer)) + bool(re.fullmatch("[a-z]+", answer))


FAIR = by_score(fit)
LONGER = by_score(lambda answer, texts: len(answer))
# Free text, in which no two references share half of their words.
ESSAYS = [
    {
        "prompt": f"Box {100 + n} is for {('JAM', 'PEAS', 'SKY', 'INK')[n % 4]}",
        "response": f"Box {100 + n} " + " ".join(chr(97 + n) * (2 + k % 3) + chr(97 + k) for k in range(9 + n)),
    }
    for n in range(12)
]
