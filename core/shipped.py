"""Where the files that ship with Tuneboard are: beside `core` in a checkout, inside it in a wheel."""

from pathlib import Path

_CORE = Path(__file__).resolve().parent
CHECKOUT = None if (_CORE / "_shipped").is_dir() else _CORE.parent
LOCALES = (CHECKOUT or _CORE / "_shipped") / "locales"
EXAMPLES = (CHECKOUT or _CORE / "_shipped") / "examples"
