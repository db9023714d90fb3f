"""The types of the options that hold a path, or that could.

`Access.locate` finds such options by their types. A plain `Path`, or a list of any of these types, is refused
when its class is defined. So no new option can escape the rules for paths that are typed in the page.
"""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Annotated, Any


class PathKind(Enum):
    MODEL = auto()  # a model's folder; or else a run's name or a Hub id
    DATA = auto()  # data files or folders; or else names in a registry or on the Hub. `core.data.sets` locates these.
    FILE = auto()  # a file to read, which must exist
    FOLDER = auto()  # a folder to read from
    OUTPUT = auto()  # a place to write to
    INLINED = auto()  # a file whose text takes its place, so that a later edit cannot alter the run
    CODE = auto()  # Python classes, as `file.py:Class` or `package.module:Class`
    URL = auto()  # an address, which the page may not set
    ENDPOINT = auto()  # an OpenAI-compatible base URL. The page may set only those named at start-up.
    OPAQUE = auto()  # another program's arguments. From the page, none may look like a path.


# The types that `Access.locate` can handle, for each kind.
VALUE_TYPES: dict[PathKind, tuple[Any, ...]] = {
    PathKind.MODEL: (str,),
    PathKind.DATA: (list[str],),
    PathKind.FILE: (Path, str),
    PathKind.FOLDER: (Path,),
    PathKind.OUTPUT: (Path,),
    PathKind.INLINED: (str,),
    PathKind.CODE: (list[str],),
    PathKind.URL: (str,),
    PathKind.ENDPOINT: (str,),
    PathKind.OPAQUE: (dict[str, Any], dict[str, str]),
}


@dataclass(frozen=True)
class PathRule:
    """Marks a type as a path. With `suffixes`, only a value that ends in one of them is a path."""

    kind: PathKind
    suffixes: tuple[str, ...] = ()
    unless: str = ""  # another option. While that is set, this one is a name at an endpoint, and no path.


ModelName = Annotated[str, PathRule(PathKind.MODEL)]
TeacherName = Annotated[str, PathRule(PathKind.MODEL, unless="teacher_url")]
JudgeName = Annotated[str, PathRule(PathKind.MODEL, unless="judge_url")]
RejectedName = Annotated[str, PathRule(PathKind.MODEL, unless="rejected_url")]
EndpointUrl = Annotated[str, PathRule(PathKind.ENDPOINT)]
InputFile = Annotated[Path, PathRule(PathKind.FILE)]
InputFolder = Annotated[Path, PathRule(PathKind.FOLDER)]
OutputPath = Annotated[Path, PathRule(PathKind.OUTPUT)]
Url = Annotated[str, PathRule(PathKind.URL)]
OpaqueArguments = Annotated[dict[str, Any], PathRule(PathKind.OPAQUE)]
OpaqueFlags = Annotated[dict[str, str], PathRule(PathKind.OPAQUE)]
PresetOrJsonFile = Annotated[str, PathRule(PathKind.FILE, (".json",))]
TemplateOrFile = Annotated[str, PathRule(PathKind.INLINED, (".jinja", ".jinja2", ".j2"))]
