"""XML as trees that remember their lines. Nothing is fetched, and entities cannot run away."""

import re
from collections.abc import Iterator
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


class _Done(Exception):
    pass


def parse_xml(content: bytes | str, source: str, *, root_only: bool = False) -> Element:
    """Return the root element; with `root_only`, read no further than its start."""
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    top = Element("", {}, Location(source))
    stack: list[tuple[Element, list[str]]] = [(top, [])]

    def here() -> Location:
        return Location(source, parser.CurrentLineNumber)

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(stack) > limits.NESTING:
            raise TooLarge(f"elements are nested more than {limits.NESTING} deep", here())
        element = Element(tag.rpartition(" ")[2], attributes, here())
        stack[-1][0].children.append(element)
        stack.append((element, []))
        if root_only:
            raise _Done

    def end(_: str) -> None:
        element, pieces = stack.pop()
        element.text = "".join(pieces)

    def declare(name: str, _: bool, text: str | None, *__: str | None) -> None:
        if text is None:
            raise ModelError(f"the entity {name} stands for another file, and nothing is fetched", here())

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, declare
    parser.CharacterDataHandler = lambda text: stack[-1][1].append(text)
    try:
        parser.Parse(content, True)
    except _Done:
        pass
    except expat.ExpatError as error:
        raise ModelError(expat.ErrorString(error.code), Location(source, error.lineno, error.offset + 1)) from None
    except (LookupError, ValueError) as error:
        if isinstance(error, ModelError):
            raise
        raise ModelError(f"{error}; save the file as UTF-8", Location(source, 1)) from None
    return top.children[0]


def root_tag(content: bytes) -> str:
    """Return the tag of the root element, or the empty string if this is not XML."""
    try:
        return parse_xml(content, "", root_only=True).tag
    except ModelError:
        return ""


def xml_text(text: str) -> str:
    """Escape text for an element or a quoted attribute.

    >>> xml_text('a<b & "c"')
    'a&#60;b &#38; &#34;c&#34;'
    """
    return re.sub('[&<>"\r]', lambda found: f"&#{ord(found[0])};", _FORBIDDEN.sub("\ufffd", text))
