"""Notice a translation that has fallen behind its English.

`locales/stamps.tsv` has, for each translated key and language, a hash of the English that the translation was made
from and a hash of the translation. After you have changed translations, record them:

    python -m tests.translations [--still-holds KEY[:LANGUAGE] ...]
"""

import argparse
import hashlib
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from core.config.declaration import declared
from core.config.families import FAMILIES
from core.config.job_options import ChatOptions
from core.config.jobs import JOBS
from core.config.stages import STAGES
from core.config.tuners import TUNERS
from core.locale import LANGUAGES, PLURAL
from core.shipped import LOCALES

STAMPS_FILE = LOCALES / "stamps.tsv"
TRANSLATED = [code for code in LANGUAGES if code != "en"]
Texts = dict[str, str]  # by dotted key


class Stamp(NamedTuple):
    english: str
    translation: str


def read_locale(code: str) -> Texts:
    """Each text in its plural, since languages differ in which words have a singular."""
    texts = _flatten(yaml.load((LOCALES / f"{code}.yaml").read_bytes(), yaml.CSafeLoader))
    return {key: PLURAL.sub(r"\g<other>", text) for key, text in texts.items()}


def _flatten(entries: dict[str, Any], prefix: str = "") -> Texts:
    texts = {}
    for name, entry in entries.items():
        if isinstance(entry, dict):
            texts |= _flatten(entry, f"{prefix}{name}.")
        else:
            texts[f"{prefix}{name}"] = entry
    return texts


def declared_english() -> Texts:
    """The English that stands in declarations instead of en.yaml, with its braces doubled as a locale has them."""
    texts = {}
    for model in (*(kind.options for kind in JOBS.values()), ChatOptions):
        for name, option in declared(model).items():
            texts[f"options.{option.owner}.{name}.label"] = option.label
            texts[f"options.{option.owner}.{name}.help"] = option.help
    texts |= {f"stages.{name}": stage.title for name, stage in STAGES.items()}
    texts |= {f"tuners.{name}": tuner.title for name, tuner in TUNERS.items()}
    texts |= {f"families.{name}": family.title for name, family in FAMILIES.items()}
    for kind in JOBS.values():
        texts |= {f"phases.{name}": title for name, title in kind.phases.items()}
    return {key: text.replace("{", "{{").replace("}", "}}") for key, text in texts.items()}


def all_english() -> Texts:
    return read_locale("en") | declared_english()


def make_stamps(english: Texts, translation: Texts) -> dict[str, Stamp]:
    return {key: Stamp(_hash(english[key]), _hash(text)) for key, text in translation.items() if key in english}


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def stale_keys(recorded: dict[str, Stamp], current: dict[str, Stamp]) -> list[str]:
    """The keys whose English has changed since they were stamped, while their translation has not."""
    return [
        key
        for key, now in current.items()
        if key in recorded and now.english != recorded[key].english and now.translation == recorded[key].translation
    ]


def unrecorded_keys(recorded: dict[str, Stamp], current: dict[str, Stamp]) -> list[str]:
    """The keys whose translation is new, or has changed since it was stamped."""
    return [key for key, now in current.items() if key not in recorded or now.translation != recorded[key].translation]


def read_stamps(file: Path = STAMPS_FILE) -> dict[str, dict[str, Stamp]]:
    """The stamps by language and key."""
    stamps: dict[str, dict[str, Stamp]] = {code: {} for code in TRANSLATED}
    header, *rows = (line.split("\t") for line in file.read_text().splitlines())
    for key, *cells in rows:
        for code, cell in zip(header[1:], cells, strict=True):
            if cell != "-":
                stamps.setdefault(code, {})[key] = Stamp(*cell.split(":"))
    return stamps


def write_stamps(stamps: dict[str, dict[str, Stamp]], file: Path = STAMPS_FILE) -> None:
    rows = [["# Written by python -m tests.translations", *stamps]]
    for key in sorted({key for by_key in stamps.values() for key in by_key}):
        rows.append([key, *(":".join(by_key[key]) if key in by_key else "-" for by_key in stamps.values())])
    file.write_text("".join("\t".join(row) + "\n" for row in rows))


def record(
    english: Texts, translations: dict[str, Texts], still_holds: Collection[str] = (), file: Path = STAMPS_FILE
) -> list[str]:
    """Stamp every translation but the stale ones, which keep their old stamps and are returned as KEY:LANGUAGE."""
    recorded = read_stamps(file)
    stamps = {code: make_stamps(english, translation) for code, translation in translations.items()}
    refused = []
    for code, current in stamps.items():
        for key in stale_keys(recorded[code], current):
            if key not in still_holds and f"{key}:{code}" not in still_holds:
                current[key] = recorded[code][key]
                refused.append(f"{key}:{code}")
    write_stamps(stamps, file)
    return sorted(refused)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--still-holds",
        nargs="+",
        default=[],
        metavar="KEY[:LANGUAGE]",
        help="translations that are right for the new English as they are",
    )
    args = parser.parse_args()
    if refused := record(all_english(), {code: read_locale(code) for code in TRANSLATED}, args.still_holds):
        advice = "The English of these has changed. Translate them again, or name them after --still-holds:"
        sys.exit("\n".join([advice, *refused]))


if __name__ == "__main__":
    main()
