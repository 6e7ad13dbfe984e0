"""What the columns of a table mean, as a value that can be saved in a TOML file."""

import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import date
from os import PathLike
from typing import Any

from fmebn.errors import Location, ModelError, unknown
from fmebn.files import extension, read_text, write_atomically
from fmebn.tabular.table import cell_text

VERSION = 1


@dataclass(frozen=True)
class Column:
    """`means` names an entity type, a variable, a relation or a property of the ontology; empty, it ignores the column.

    The other fields are described in the manual's page on tables.
    """

    means: str
    arguments: tuple[str, ...] = ()
    prefix: str = ""
    unit: str = ""
    values: Mapping[str, str] = field(default_factory=dict)
    combine: str = ""
    start: str = ""
    step: str = ""
    format: str = ""


@dataclass(frozen=True)
class TableMapping:
    """Columns by their headers, and how to read the file. A column that is not listed is read by its header."""

    columns: Mapping[str, Column] = field(default_factory=dict)
    scenario: str = ""
    sheet: str = ""
    encoding: str = ""
    decimal: str = ""
    missing: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.decimal not in ("", ".", ","):
            raise ModelError('decimal is "." or ","')

    @classmethod
    def read(cls, path: str | PathLike[str]) -> "TableMapping":
        at, text = Location(str(path)), read_text(path)
        try:
            keys = tomllib.loads(text)
            if (version := keys.pop("version", None)) != VERSION:
                known = isinstance(version, int) and version > VERSION
                raise ModelError(
                    "this mapping needs a newer fmebn" if known else f"a mapping says: version = {VERSION}"
                )
            return cls.of(keys)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise ModelError(f"this is not TOML: {error}", at) from None
        except ModelError as error:
            raise ModelError(error.located(at)) from None

    @classmethod
    def of(cls, keys: Mapping[str, Any]) -> "TableMapping":
        """Build a mapping from plain data, shaped like the file. A column may be given as just what it means.

        >>> TableMapping.of({"columns": {"sog": "Speed"}}).columns["sog"].means
        'Speed'
        """
        columns = {}
        for name, given in _require(Mapping, "columns", keys.get("columns", {})).items():
            own = _require(Mapping, name, {"means": given} if isinstance(given, str) else given)
            columns[name] = Column(**_checked(Column, {"means": name, **own}))
        return cls(columns, **_checked(cls, {key: value for key, value in keys.items() if key != "columns"}))

    def text(self) -> str:
        blocks = [[f"version = {VERSION}", *_lines(self, but="columns")]]
        blocks += [[f"[columns.{_key(name)}]", *_lines(column)] for name, column in self.columns.items()]
        return "\n\n".join(map("\n".join, blocks)) + "\n"

    def save(self, path: str | PathLike[str]) -> None:
        write_atomically(path, self.text())


def is_mapping(source: object) -> bool:
    return isinstance(source, TableMapping) or (isinstance(source, str | PathLike) and extension(source) == ".toml")


def as_mapping(given: "TableMapping | Mapping[str, Any] | str | PathLike[str] | None") -> TableMapping:
    if isinstance(given, TableMapping):
        return given
    return TableMapping.read(given) if isinstance(given, str | PathLike) else TableMapping.of(given or {})


def _require(kind: Any, name: str, value: Any) -> Any:
    if not isinstance(value, kind):
        raise ModelError(f"{name} is {'a table of keys' if kind is Mapping else 'a list'}, not {value!r}")
    return value


def _checked(kind: type, keys: Mapping[str, Any]) -> dict[str, Any]:
    defaults = {each.name: each.default for each in fields(kind)}
    checked: dict[str, Any] = {}
    for name, value in keys.items():
        if name not in defaults:
            raise ModelError(unknown("key", name, defaults))
        if name == "values":
            checked[name] = {str(key): _scalar(name, each) for key, each in _require(Mapping, name, value).items()}
        elif isinstance(defaults[name], tuple):
            checked[name] = tuple(_scalar(name, each) for each in _require(list | tuple, name, value))
        else:
            checked[name] = _scalar(name, value)
    return checked


def _scalar(name: str, value: object) -> str:
    if not isinstance(value, str | int | float | date):
        raise ModelError(f"{name} holds {value!r}, where text is expected")
    return value if isinstance(value, str) else cell_text(value)


def _lines(value: Any, but: str = "") -> list[str]:
    given = {each.name: getattr(value, each.name) for each in fields(value) if each.name != but}
    return [f"{name} = {_toml(each)}" for name, each in given.items() if each or name == "means"]


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _toml(name)


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(f'{_key(key)} = {_toml(each)}' for key, each in value.items())} }}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
