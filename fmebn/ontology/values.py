"""The base of every part of a model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, TypeVar

from fmebn.errors import Location

Name = Annotated[str, "name"]
"""A string that names a resource (a variable, state, type, relation or entity), and is an IRI in RDF."""

V = TypeVar("V", bound="Value")


@dataclass(frozen=True, kw_only=True)
class Value:
    """A frozen part of a model. Where it was written, and the comments above and beside it, never affect equality."""

    at: Location | None = field(default=None, compare=False, repr=False)
    note: str = field(default="", compare=False, repr=False)
    remark: str = field(default="", compare=False, repr=False)

    @cached_property
    def parts(self) -> Sequence["Value"]:
        """The values directly inside this one."""
        found: list[Value] = []
        for name in _field_names(self):
            content = getattr(self, name)
            if isinstance(content, Value):
                found.append(content)
            elif isinstance(content, tuple) and content and isinstance(content[0], Value):
                found += content
        return found

    def walk(self, enter: Callable[["Value"], bool] | None = None) -> Iterator["Value"]:
        """Yield this value and, in reading order, all those inside the ones that `enter` accepts."""
        stack: list[Value] = [self]
        while stack:
            value = stack.pop()
            yield value
            if value.parts and (enter is None or enter(value)):
                stack += reversed(value.parts)

    def find(self, kind: type[V]) -> list[V]:
        """Return every value of a kind, at any depth."""
        return [value for value in self.walk() if isinstance(value, kind)]

    def rewrite(self: V, change: Callable[["Value"], "Value"]) -> V:
        """Return a copy with `change` applied to every value in it, innermost first."""
        changed: dict[str, Any] = {}
        for name in _field_names(self):
            content = getattr(self, name)
            if isinstance(content, Value):
                changed[name] = content.rewrite(change)
            elif isinstance(content, tuple) and content and isinstance(content[0], Value):
                changed[name] = tuple(part.rewrite(change) for part in content)
        result: Any = change(replace(self, **changed) if changed else self)
        return result  # type: ignore[no-any-return]


def _field_names(value: Value) -> tuple[str, ...]:
    """Return the fields that are not inherited from `Value`, which are the positional ones."""
    return value.__match_args__
