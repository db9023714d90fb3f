"""An option's type makes it a path. The options here are found from their declarations, so a new one is covered."""

from os import PathLike
from pathlib import Path, PurePath
from typing import Annotated

import pytest
from pydantic import BaseModel, FilePath, create_model

from core.config import job_options, paths
from core.config.access import Access
from core.config.declaration import AUTO, Auto, ClassNames, DataSets, OptionSet, declared, option
from core.config.jobs import JOBS, JobKind
from core.config.options import OPTIONS, Options
from core.config.paths import InputFile, InputFolder, ModelName, OutputPath, PathKind, PathRule, Url
from core.problems import UserError
from core.scheduler.request import JobRequest
from core.scheduler.review import review_config
from tests.mock_endpoint import mock_endpoint

CLASSES = {kind.options for kind in JOBS.values()} | {job_options.ChatOptions}
PATH_OPTIONS = sorted(
    ((model, name) for model in CLASSES for name, one in declared(model).items() if one.path_rule),
    key=lambda pair: (pair[0].__name__, pair[1]),
)
PATH_TYPES = {name: kind for name, kind in vars(paths).items() if hasattr(kind, "__metadata__")}
PATH_TYPES |= {"DataSets": DataSets, "ClassNames": ClassNames}
REQUIRED = {"model_name_or_path": "a/b", "dataset": "d.csv", "export_dir": "out"}
REQUIRED |= {"file": "d.csv", "output_file": "out.csv", "teacher_model": "a/b"}
REFUSALS = {PathKind.URL: "address_from_page", PathKind.OPAQUE: "extra_has_path"}
REFUSALS |= {PathKind.ENDPOINT: "endpoint_not_named"}


@pytest.fixture(scope="module")
def url():
    """Of an endpoint that the page was not started with."""
    with mock_endpoint() as server:
        yield server.url


@pytest.fixture
def root(tmp_path):
    """The page's one folder. It holds `up`, a link to the folder above."""
    folder = tmp_path / "root"
    folder.mkdir()
    (folder / "d.csv").touch()
    (folder / "up").symlink_to(tmp_path)
    return folder


@pytest.fixture(params=["absolute", "dots", "symlink"])
def outside(request, tmp_path):
    return {"absolute": str(tmp_path), "dots": "..", "symlink": "up"}[request.param]


def naming(declaration, folder, root, url):
    """A value for an option that names a place in `folder`, which is made to exist."""
    rule = declaration.path_rule
    suffix = {PathKind.DATA: ".csv", PathKind.CODE: ".py"}.get(rule.kind, "".join(rule.suffixes[:1]))
    path = f"{folder}/place{suffix}"
    (root / path).write_text("{}")
    return {PathKind.CODE: f"{path}:Callback", PathKind.OPAQUE: {"file": path}, PathKind.ENDPOINT: url}.get(
        rule.kind, path
    )


def values_with(model, name, value):
    """The fewest values with which the option applies."""
    options = declared(model)
    required = {key: REQUIRED[key] for key, one in options.items() if one.field.is_required()}
    conditions = {key: allowed[0] for key, allowed in options[name].when.items()}
    return required | conditions | {name: value}


def located(model, values, access):
    return JobRequest(JobKind(name="any", options=model), None, access, values).options()


def refusal(call, *arguments):
    with pytest.raises(UserError) as error:
        call(*arguments)
    return [(problem.code, problem.field) for problem in error.value.problems]


def expected_refusal(declaration):
    return [(REFUSALS.get(declaration.path_rule.kind, "path_outside"), declaration.name)]


def class_with(kind, default=None):
    return create_model("Toy", __base__=OptionSet, place=(kind, option(default, "Place", "A place.", "main")))


def test_every_kind_of_path_is_among_the_options_tested():
    assert {declared(model)[name].path_rule.kind for model, name in PATH_OPTIONS} == set(PathKind)
    assert {rule.kind for kind in PATH_TYPES.values() for rule in kind.__metadata__[-1:]} == set(PathKind)


@pytest.mark.parametrize(("model", "name"), PATH_OPTIONS)
def test_a_job_refuses_every_path_outside_the_pages_roots(model, name, root, outside, url):
    declaration = declared(model)[name]
    values = values_with(model, name, naming(declaration, outside, root, url))
    assert refusal(located, model, values, Access((root,), (root,))) == expected_refusal(declaration)
    assert getattr(located(model, values, Access((root,))), name)  # A terminal has no roots.


@pytest.mark.parametrize("name", [name for model, name in PATH_OPTIONS if model is Options])
def test_so_does_a_training_run(name, root, outside, url):
    values = values_with(Options, name, naming(OPTIONS[name], outside, root, url)) | {"trust_remote_code": True}
    assert refusal(review_config, values, Access((root,), (root,))) == expected_refusal(OPTIONS[name])


@pytest.mark.parametrize("type_name", PATH_TYPES)
def test_a_new_option_is_guarded_by_its_type_alone(type_name, root, outside, url):
    model = class_with(PATH_TYPES[type_name] | None)
    declaration = declared(model)["place"]
    values = {"place": naming(declaration, outside, root, url)}
    assert refusal(located, model, values, Access((root,), (root,))) == expected_refusal(declaration)


def test_a_path_inside_the_roots_becomes_absolute_and_a_keyword_stays(root):
    model = class_with(Auto | OutputPath, AUTO)
    access = Access((root,), (root,))
    assert located(model, {"place": "new"}, access).place == root / "new"
    assert located(model, {}, access).place == AUTO


def test_a_new_option_that_names_classes_is_forbidden_with_remote_code(root):
    access = Access((root,), (root,), remote_code=False)
    assert refusal(located, class_with(ClassNames | None), {"place": "a.b:C"}, access) == [
        ("option_forbidden", "place")
    ]


class Nested(BaseModel):
    file: Path


@pytest.mark.parametrize(
    "kind",
    [
        Path,
        Path | None,
        list[Path],
        dict[str, Path],
        dict[str, list[Path]] | None,
        PurePath,
        PathLike,
        FilePath,
        Nested,
        list[InputFile],
        list[ModelName],
        dict[str, Url],
        InputFolder | list[Path],
        InputFolder | Url,
        Annotated[list[str], PathRule(PathKind.FILE)],
    ],
    ids=str,
)
def test_a_type_that_would_escape_the_rules_is_refused_when_its_class_is_defined(kind):
    with pytest.raises(TypeError, match=r"Toy\.place may hold a path"):
        class_with(kind)
