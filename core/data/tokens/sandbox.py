"""A Jinja sandbox that also bounds time and size.

Jinja's own keeps a template from reaching the process, but not from looping for ever or asking for a gigabyte of text.
Here each loop, call and filter reports to a `_Meter`. What can multiply its input is measured before it runs.
"""

import re
import threading
import time
from collections.abc import Callable, ItemsView, Iterable, Iterator, KeysView, Mapping, Sized, ValuesView
from functools import wraps
from itertools import permutations
from types import BuiltinMethodType, GeneratorType
from typing import Any

from jinja2 import Template, nodes
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer

MAX_SECONDS = 2  # of CPU time for one rendering, so that a busy machine refuses nothing
MAX_CHARACTERS = 200_000  # in any one value, beyond what the input accounts for
_GROWTH = 16  # characters allowed for each one of the input
_REWRITES = 16  # Nested macros write the same text once at each level.
_ITEM = 8  # what an item of a list counts for, beside its text
_MAX_BITS = 4096
_STEPS_PER_LOOK = 16  # at the clock
_FORMAT_SPECS = re.compile(r"[%)][-+# .*\d]*|:[^{}]*[{}]")
_COLLECTIONS = (list, tuple, set, KeysView, ValuesView, ItemsView)
_DICT_ATTRIBUTES = frozenset(dir(dict))
# These change nothing, and give no more than is there.
_HARMLESS_ATTRIBUTES: dict[type, set[str]] = {
    dict: {"get", "items", "keys", "values"},
    str: {"startswith", "endswith", "strip", "lstrip", "rstrip", "split"},
    LoopContext: {"index", "index0", "first", "last"},
}


class TemplateLimitError(Exception):
    """A template has taken too long, or has made too much text."""


class _Meter:
    """The time and the text that one rendering has used."""

    __slots__ = ("_deadline", "_inputs", "_steps", "limit", "written")

    def __init__(self, inputs: Any) -> None:
        self.limit = MAX_CHARACTERS
        self.written = 0
        self._inputs = inputs  # measured only once the limit is reached, which is rare
        self._steps = 0
        self._deadline = 0.0

    def step(self) -> None:
        self._steps += 1
        if not self._steps % _STEPS_PER_LOOK:
            now = time.thread_time()
            self._deadline = self._deadline or now + MAX_SECONDS
            if now > self._deadline:
                raise TemplateLimitError

    def allow(self, size: float) -> None:
        """Raise unless a value may have this many characters."""
        if size > self.limit and self._inputs is not None:
            self.limit += _GROWTH * _size(self._inputs, float("inf"))
            self._inputs = None
        if size > self.limit:
            raise TemplateLimitError

    def size(self, value: Any) -> int:
        """A value's size in characters, which must be allowed."""
        size = _size(value, self.limit)
        if size > self.limit:
            self.allow(size)
            size = _size(value, self.limit)
            self.allow(size)
        return size


class _Current(threading.local):
    meter: _Meter


_current = _Current()


def _size(value: Any, limit: float) -> int:
    """About how long a value is as text. Counting stops past `limit`: a list may hold itself over and over."""
    size = 0
    waiting = [value]
    while waiting and size <= limit:
        item = waiting.pop()
        if isinstance(item, str | bytes):
            size += len(item)
        elif isinstance(item, dict):
            size += _ITEM * len(item)
            waiting += (*item, *item.values())
        elif isinstance(item, int):
            size += item.bit_length() // 3
        elif isinstance(item, _COLLECTIONS):
            size += _ITEM * len(item)
            waiting += item
    return size


def _checked(value: Any) -> Any:
    """Pass on a value that the template has made, unless it is too large."""
    meter = _current.meter
    meter.step()
    if type(value) is str and len(value) <= meter.limit:
        return value
    if type(value) is GeneratorType:
        return _checked_items(value, meter)
    meter.size(value)
    return value


def _checked_items(items: Iterable[Any], meter: _Meter) -> Iterator[Any]:
    size = 0
    for item in items:
        size += _ITEM + meter.size(item)
        meter.allow(size)
        yield item


def _stepped(items: Iterable[Any]) -> Iterator[Any]:
    """A loop's items."""
    step = _current.meter.step
    for item in items:
        step()
        yield item


def _written(value: Any) -> Any:
    """Count a value that the template prints."""
    meter = _current.meter
    meter.written += len(value) if type(value) is str else meter.size(value)
    if meter.written > _REWRITES * meter.limit:
        meter.allow(meter.written / _REWRITES)
    return value


def _joined(parts: Iterable[str]) -> str:
    parts = list(parts)
    _current.meter.allow(sum(map(len, parts)))
    return "".join(parts)


def _concatenated(*parts: Any) -> str:
    """The operator `~`."""
    _current.meter.step()
    return _joined(map(str, parts))


def _widest(arguments: Iterable[Any]) -> int:
    """The largest of some arguments, of which a number stands for that many characters."""
    sizes = (abs(item) if isinstance(item, int) else _current.meter.size(item) for item in arguments)
    return max(sizes, default=0)


def _formatted_size(form: Any, arguments: list[Any]) -> int:
    """The most that a format string can give: each slot may take all the arguments, padded to the widest width."""
    form = form.decode("latin-1") if isinstance(form, bytes) else str(form)
    size = _current.meter.size(arguments)
    specs = " ".join(_FORMAT_SPECS.findall(form))
    if "*" in specs or "{" in specs:  # The width is among the arguments.
        specs += str(arguments)
    width = max((int(digits) for digits in re.findall(r"\d{1,12}", specs)), default=0)
    return (form.count("%") + form.count("{")) * (width + size)


def _replaced_size(subject: Any, arguments: list[Any]) -> int:
    text: Any = subject if isinstance(subject, bytes) else str(subject)
    parts = [part if isinstance(part, bytes) else str(part) for part in arguments[:3]]
    # Either may be the text that is replaced, since they can be given by keyword.
    return max((text.count(old) * len(new) for old, new in permutations(parts, 2)), default=0)


def _padded_size(subject: Any, arguments: list[Any]) -> int:
    return _widest(arguments)


def _size_per_character(subject: Any, arguments: list[Any]) -> int:
    return _current.meter.size(subject) * _widest(arguments) // _ITEM


def _size_per_item(items: Any, arguments: list[Any]) -> int:
    return len(items) * _widest(arguments) if isinstance(items, Sized) else 0


# The filters and methods whose result may be far larger than what they are given, each with an estimate of it.
_ESTIMATES: dict[str, Callable[[Any, list[Any]], int]] = {
    **dict.fromkeys(("center", "ljust", "rjust", "zfill", "to_bytes", "batch", "slice"), _padded_size),
    **dict.fromkeys(("indent", "expandtabs", "tojson", "translate", "wordwrap", "urlize"), _size_per_character),
    "format": _formatted_size,
    "format_map": _formatted_size,
    "join": _size_per_item,
    "replace": _replaced_size,
    "round": lambda number, arguments: _widest(arguments) * _ITEM,
}


def _metered_filter(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    estimate = _ESTIMATES.get(name)
    at = 1 if hasattr(function, "jinja_pass_arg") else 0  # Jinja passes some filters its context before the value.

    @wraps(function)
    def metered(*args: Any, **kwargs: Any) -> Any:
        if estimate:
            subject = list(args[at]) if name == "join" else args[at]
            args = (*args[:at], subject, *args[at + 1 :])
            if arguments := [*args[at + 1 :], *kwargs.values()]:
                _current.meter.allow(estimate(subject, arguments))
        return _checked(function(*args, **kwargs))

    return metered


class _Metering(NodeTransformer):
    """Rewrites a template so that what Jinja has no hook for goes through the filters above."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        super().generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = _filtered(node.iter, "_stepped")
        elif isinstance(node, nodes.Output):
            node.nodes = [_printed(child) for child in node.nodes]
        elif isinstance(node, nodes.Concat):
            return _filtered(node.nodes[0], "_concatenated", node.nodes[1:])
        elif isinstance(node, nodes.Add):
            node.left = _unchecked(node.left)  # A sum of many terms is checked once.
            return _filtered(node, "_checked")
        elif isinstance(node, nodes.List | nodes.Tuple | nodes.Dict) and _holds_variables(node):
            return _filtered(node, "_checked")
        return node


def _filtered(node: nodes.Node, name: str, arguments: Iterable[nodes.Expr] = ()) -> nodes.Filter:
    return nodes.Filter(node, name, list(arguments), [], None, None, lineno=node.lineno, environment=node.environment)


def _unchecked(node: nodes.Expr) -> nodes.Expr:
    if isinstance(node, nodes.Filter) and node.name == "_checked" and isinstance(node.node, nodes.Add):
        return node.node
    return node


def _printed(node: nodes.Expr) -> nodes.Expr:
    return node if isinstance(node, nodes.TemplateData | nodes.Const) else _filtered(_unchecked(node), "_written")


def _holds_variables(node: nodes.Node) -> bool:
    """Whether a literal reads a variable. The tuple in `for key, value in` only assigns."""
    return any(name.ctx == "load" for name in node.find_all(nodes.Name))


class _OpaqueNamespace(Namespace):
    def __repr__(self) -> str:
        return "<Namespace>"  # Its contents, which may be namespaces in turn, have no bound.


class Sandbox(ImmutableSandboxedEnvironment):
    """A metered Jinja environment. Use `compile_metered` and `render`, which may raise `TemplateLimitError`."""

    intercepted_binops = frozenset(("*", "**", "%"))
    concat = staticmethod(_joined)

    def __init__(self, filters: Mapping[str, Callable[..., Any]], **settings: Any) -> None:
        super().__init__(**settings)
        self.filters = {name: _metered_filter(name, function) for name, function in {**self.filters, **filters}.items()}
        self.filters |= {function.__name__: function for function in (_checked, _concatenated, _stepped, _written)}
        self.globals["namespace"] = _OpaqueNamespace
        del self.globals["lipsum"]  # It makes random text of any length.

    def compile_metered(self, source: str) -> Template:
        _current.meter = _Meter(source)  # Jinja computes constant expressions as it compiles.
        return self.from_string(_Metering().visit(self.parse(source)))

    def render(self, template: Template, variables: dict[str, Any]) -> str:
        """Render with these variables alone, so they must include `globals`."""
        _current.meter = _Meter(variables)
        return _joined(template.root_render_func(template.new_context(variables, shared=True)))

    def getattr(self, obj: Any, attribute: str) -> Any:
        """Take a short way in the commonest cases, which makes up for the time that metering costs."""
        if type(obj) is dict and attribute not in _DICT_ATTRIBUTES:  # Jinja tries `message.role` as an attribute first.
            return obj[attribute] if attribute in obj else self.undefined(obj=obj, name=attribute)
        if attribute in _HARMLESS_ATTRIBUTES.get(type(obj), ()):
            return getattr(obj, attribute)
        return super().getattr(obj, attribute)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        meter = _current.meter
        name = getattr(function, "__name__", None)
        if type(function) is BuiltinMethodType and name in _HARMLESS_ATTRIBUTES.get(type(function.__self__), ()):
            meter.step()
            return function(*args, **_own_keywords(kwargs))
        if isinstance(function, Macro):
            meter.step()
            if function.catch_varargs or function.catch_kwargs:
                meter.size([args, _own_keywords(kwargs)])
        elif name == "join" and args:
            args = (list(args[0]), *args[1:])
            meter.allow(_size_per_item(args[0], [function.__self__]))
        elif name in _ESTIMATES:
            method = getattr(function, "__wrapped__", function)  # Jinja wraps `str.format`.
            meter.allow(_ESTIMATES[name](method.__self__, [*args, *_own_keywords(kwargs).values()]))
        return _checked(super().call(context, function, *args, **kwargs))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        meter = _current.meter
        if isinstance(left, int) and isinstance(right, int):
            bits = left.bit_length() * right if operator == "**" else left.bit_length() + right.bit_length()
            if bits > _MAX_BITS:
                raise TemplateLimitError
        elif operator == "*" and (isinstance(left, int) or isinstance(right, int)):
            meter.allow(_widest([left]) * _widest([right]))
        elif operator == "%" and isinstance(left, str | bytes):
            meter.allow(_formatted_size(left, [right]))
        return super().call_binop(context, operator, left, right)


def _own_keywords(kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """A call's keywords, without those through which Jinja passes a loop's variables."""
    return {key: value for key, value in kwargs.items() if key not in ("_loop_vars", "_block_vars")}
