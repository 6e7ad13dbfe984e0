"""XML as trees that remember their lines. Nothing is fetched, and entities cannot run away."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from fmebn import limits
from fmebn.errors import Location, ModelError, TooLarge

XML = "http://www.w3.org/XML/1998/namespace"

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(slots=True)
class Element:
    """`tag` has no namespace. An attribute that has one is keyed by `namespace name`."""

    tag: str
    attributes: dict[str, str]
    at: Location
    children: list["Element"] = field(default_factory=list)
    text: str = ""

    def every(self, *tags: str) -> Iterator["Element"]:
        """Yield the children that have one of these lower-case tags, in any letter case."""
        return (child for child in self.children if child.tag.lower() in tags)

    def texts(self, *tags: str) -> list[str]:
        return [child.text.strip() for child in self.every(*tags)]

    def get(self, name: str) -> str:
        """Return the attribute with this lower-case name, in any letter case, or the empty string."""
        return next((text for key, text in self.attributes.items() if key.lower() == name), "")


class _Root(Exception):
    """Stops the parser at the first tag."""


def parse_xml(content: bytes | str, source: str) -> Element:
    """Return the root element."""
    top = Element("", {}, Location(source))
    stack: list[tuple[Element, list[str]]] = [(top, [])]

    def start(tag: str, attributes: dict[str, str], line: int) -> None:
        element = Element(tag.rpartition(" ")[2], attributes, Location(source, line))
        stack[-1][0].children.append(element)
        stack.append((element, []))

    def end() -> None:
        element, pieces = stack.pop()
        element.text = "".join(pieces)

    _scan(content, source, start, end, lambda text: stack[-1][1].append(text))
    return top.children[0]


def require_within_limits(content: bytes, source: str) -> None:
    """Check RDF/XML before another parser is given it. It may go deeper, since it nests the items of a list."""
    _scan(content, source, lambda *_: None, most=limits.NESTING**2)


def root_tag(content: bytes) -> str:
    """Return the tag of the root element, or the empty string if this is not XML."""

    def stop(tag: str, *_: object) -> None:
        raise _Root(tag.rpartition(" ")[2])

    try:
        _scan(content, "", stop)
    except _Root as root:
        return str(root)
    except ModelError:
        pass
    return ""


def _scan(
    content: bytes | str,
    source: str,
    on_start: Callable[[str, dict[str, str], int], None],
    on_end: Callable[[], None] = lambda: None,
    on_text: Callable[[str], None] | None = None,
    most: int = 0,
) -> None:
    """expat itself stops entities that grow a document more than a hundredfold, once it is past 8 MiB."""
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    depth, most = 0, most or limits.NESTING

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > most:
            at = Location(source, parser.CurrentLineNumber)
            raise TooLarge(f"elements are nested more than {most:,} deep", at)
        on_start(tag, attributes, parser.CurrentLineNumber)

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1
        on_end()

    def declare(name: str, _: bool, text: str | None, *__: str | None) -> None:
        if text is None:
            at = Location(source, parser.CurrentLineNumber)
            raise ModelError(f"the entity {name} stands for another file, and nothing is fetched", at)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler, parser.CharacterDataHandler = declare, on_text
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        raise ModelError(expat.ErrorString(error.code), Location(source, error.lineno, error.offset + 1)) from None
    except ModelError:
        raise
    except (LookupError, ValueError) as error:
        raise ModelError(f"{error}; save the file as UTF-8", Location(source, 1)) from None


def xml_text(text: str) -> str:
    """Escape text for an element or a quoted attribute.

    >>> xml_text('a<b & "c"')
    'a&#60;b &#38; &#34;c&#34;'
    """
    return re.sub('[&<>"\r]', lambda found: f"&#{ord(found[0])};", _FORBIDDEN.sub("\ufffd", text))
