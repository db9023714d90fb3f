"""A text's words without what never changes its sense, and the words that always do."""

import re
import unicodedata

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_UNSPACED_CHARACTER = re.compile(f"([{_UNSPACED}])")
_JOINING_HYPHEN = re.compile(r"-(?<=[^\W\d]{2}-)(?=[^\W\d]{2})")
_SENTENCE_END = re.compile(r"(?<=[.!?:।؟])\s+|(?<=[。！？：])|\n")
_QUOTES = "\"'`‘’‚“”„«»「」『』¿¡\u00ad\u200b\u200e\u200f\u2060\ufeff"
_WITHOUT_QUOTES = dict.fromkeys(map(ord, _QUOTES))
_PUNCTUATION = ".,!?;:。、।،؟"  # It is dropped after a word only, so 1.5, .5, -5 and :) stay what they are.
_COURTESIES = re.compile(r"thank you|por favor|sil vous pla[iî]t|请问|請問|你好|您好|谢谢|謝謝")
_FILLERS = "a an the please pls plz kindly hi hello hey thanks thx bitte danke merci gracias пожалуйста спасибо 请 請"
_NEGATED = "do does did is are was were has have had could should would"
_SPELLINGS = {
    **dict.fromkeys(_FILLERS.split(), ""),
    **{f"{verb}nt": f"{verb} not" for verb in _NEGATED.split()},
    **{f"{word}s": f"{word} is" for word in ("what", "where", "how", "that", "there", "it")},
    **{"cant": "can not", "cannot": "can not", "wont": "will not", "im": "i am", "ive": "i have"},
}
_DECISIVE = """
    no not never none nothing nobody nowhere neither nor without except unless true false yes
    nicht nie niemals nichts kein keine keinen keinem keiner keines ohne ne pas non jamais rien aucun aucune sans
    nunca nada ni sin ningún ninguna não nem sem nenhum mai senza nessun niet geen nooit zonder inte ikke ej ei nu
    bez değil yok tidak bukan không chưa δεν μην не нет ни без никогда нельзя ні لا ليس لم لن ما نه לא אין नहीं न मत
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion half
    first second third fourth fifth sixth seventh eighth ninth tenth last once twice today tomorrow yesterday
"""
_DECISIVE_WORDS = frozenset(_DECISIVE.split())
# One of these in another's place, or in that of any word, may turn a long text's sense.
_CONTRASTS = """
    always often usually sometimes seldom rarely all any some most few many much more less fewer least only every each
    must may might can could should will would need before after above below over under inside outside in out on off up
    down left right front back top bottom upper lower higher high low early late earlier later and or from to with open
    close closed shut start stop begin end add remove push pull raise rise fall buy sell win lose allow forbid accept
    reject enable disable hot cold warm cool wet dry good bad better worse best worst wrong correct maximum minimum
    north south east west spring summer autumn winter morning evening day night daily weekly monthly yearly seconds
    minute minutes hour hours days week weeks month months year years
"""
CONTRAST_WORDS = frozenset(_CONTRASTS.split())
_MENTIONED = f"(?i:thank you|{'|'.join(_FILLERS.split())})"
# What `words_of` drops or folds, where it does matter
_VERBATIM = re.compile(
    "|".join(
        (
            r"(?<=\d)['\"!′″]|(?<=\b[a-z])'+(?=\()",  # feet and inches, a factorial, a derivative
            r"[²³¹⁰-₟]",
            r"(?<=\d) ?(?:[mM][WVA]|[kKMGT][bB])\b",  # 5 mW and 5 MW
            r"(?<=[a-z,] )A\b|\ba(?= ?[-+*/=<>] )",  # vitamin A; a + b
            rf"(?<=[\"'“‘«]){_MENTIONED}(?=[\"'”’»])",
            rf"(?:(?<=: )|(?<=\bsay )|(?<=\bword )){_MENTIONED}(?=\W*$| in\b)",
            r"(?<=\n)[ \t]{2,}(?=\S)|(?<=\n)\t",  # the indentation of code
        )
    )
)
_NEGATING_CHARACTER = re.compile("[不没沒無无非未别別勿否莫なずぬん안못않없아ไ]")


def words_of(text: str) -> list[str]:
    """The words without case, punctuation, articles and courtesies. Where no spaces are written, a character is one.

    >>> words_of("Hi, I can't top-up $1.50!")
    ['i', 'can', 'not', 'top', 'up', '$1.50']
    """
    is_ascii = text.isascii()
    text = text.translate(_WITHOUT_QUOTES)
    text = text.lower() if is_ascii else unicodedata.normalize("NFKC", text).casefold()
    text = _JOINING_HYPHEN.sub(" ", text)
    shorter = _COURTESIES.sub(" ", text)
    if not is_ascii:
        shorter = " ".join(_UNSPACED_CHARACTER.split(shorter))
    stripped = [word.rstrip(_PUNCTUATION) for word in shorter.split()]
    return " ".join(map(_SPELLINGS.get, stripped, stripped)).split() or text.split()


def verbatim_parts(text: str) -> list[str]:
    """The parts that two texts must share besides their words.

    >>> verbatim_parts('Is 10² mg of vitamin A "the" dose?')
    ['²', 'A', 'the']
    """
    return [part.lstrip(" ") or part for part in _VERBATIM.findall(text)]


def sentences_of(text: str) -> list[str]:
    """The text's sentences and lines."""
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def capitalised(sentence: str) -> set[str]:
    """The words that have a capital, and so may be names."""
    return {word for spelt in sentence.split() if spelt != spelt.lower() for word in words_of(spelt)} - {"i"}


def is_decisive(word: str) -> bool:
    """Whether another word in its place always says something else: a number, a symbol or a negation."""
    is_word = all(unicodedata.category(character)[0] in "LM" for character in word)
    return not is_word or word.isnumeric() or word in _DECISIVE_WORDS or bool(_NEGATING_CHARACTER.search(word))
