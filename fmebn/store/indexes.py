"""Tuples of entities that have been read in bulk, numbered and indexed."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fmebn.ontology.facts import Pattern, matches
from fmebn.ontology.names import Arguments
from fmebn.store.layout import Terms


class Index:
    """Tuples by number. An empty one matches nothing."""

    def __init__(self, tuples: list[Arguments]) -> None:
        self.tuples = tuples
        self._by_entity: dict[int, dict[str | None, list[int]]] = {}

    def matching(self, pattern: Pattern) -> Sequence[int]:
        """Return the tuples that match a pattern, which gives at least one entity."""
        first, *others = [place for place, entity in enumerate(pattern) if entity]
        if (index := self._by_entity.get(first)) is None:
            index = self._by_entity[first] = defaultdict(list)
            for number, own in enumerate(self.tuples):
                if own:
                    index[own[first]].append(number)
        found = index.get(pattern[first], ())
        return [number for number in found if matches(pattern, self.tuples[number])] if others else found


class Subjects(Index):
    """Numbers the subjects of one arity, so that a scanned variable need only be an array of objects."""

    def __init__(self, terms: Terms, arity: int) -> None:
        super().__init__([])
        self.terms, self.arity = terms, arity
        self._by_text: dict[bytes, int] = {}
        self._by_arguments: dict[Arguments, int] = {}

    def add(self, texts: list[bytes]) -> NDArray[np.int64]:
        """Return the number of each subject in a scan."""
        numbers = _numbers(self._by_text, texts)
        if unknown := [texts[place] for place in np.flatnonzero(numbers < 0).tolist()]:
            fresh = {text: number for number, text in enumerate(dict.fromkeys(unknown), len(self.tuples))}
            read, arity = self.terms.arguments_at, self.arity
            tuples = [(read(text[1:-1].decode(), arity) or ()) if text[:1] == b"<" else () for text in fresh]
            self._by_text |= fresh
            self._by_arguments.update(zip(tuples, fresh.values(), strict=True))
            self.tuples += tuples
            self._by_entity = {}
            numbers[numbers < 0] = _numbers(fresh, unknown)
        return numbers

    def numbers(self, arguments: Sequence[Arguments]) -> NDArray[np.int64]:
        return _numbers(self._by_arguments, arguments)


def _numbers(known: dict[Any, int], keys: Sequence[Any]) -> NDArray[np.int64]:
    """Return the number of each key, or -1."""
    return np.fromiter(map(known.get, keys, repeat(-1)), np.int64, len(keys))
