"""Loading tables."""

import dataclasses
from typing import Any, cast

from fmebn.collector import paused
from fmebn.errors import ModelError
from fmebn.knowledge_base.editing import Editing
from fmebn.knowledge_base.sources import Source
from fmebn.store.quads import Overlay
from fmebn.store.tables.importing import Preview, mapped_tables, preview
from fmebn.store.tables.mapping import as_mapping, is_mapping
from fmebn.tabular.reading import is_table


class Tables(Editing):
    @paused()
    def load(self, *sources: Source, replace: bool = False, skip_bad_rows: bool = False) -> None:
        """Add sources, all or none. A theory takes the place of its stored version; loading twice changes nothing.

        A statement that contradicts its scenario is an error or, with `replace`, takes the place of the old one.
        Tables are read last, by the mapping among the sources or else by their headers. With `skip_bad_rows`, their
        bad rows become warnings.
        """
        tables, mappings = list(filter(is_table, sources)), list(filter(is_mapping, sources))
        others = [each for each in sources if not (is_table(each) or is_mapping(each))]
        if len(mappings) > min(1, len(tables)):
            raise ModelError(
                "a mapping goes with the tables that it describes; give one mapping at a time, and a table"
            )
        if not tables:
            super().load(*others, replace=replace)
            return
        with self._lock:
            draft = self.scratch()
            draft.load(*others, replace=replace)
            change = cast(Overlay, draft.quads).change()
            given = as_mapping(mappings[0] if mappings else None)
            for number, (table, mapping) in enumerate(mapped_tables(draft.theory, tables, given), 1):
                found = draft.preview_table(table, mapping, replace=replace)
                draft.warnings += found.accepted(skip_bad_rows=skip_bad_rows)
                change = change.then(found.change) if any(change) else found.change
                if number < len(tables):
                    draft.quads.apply(found.change)
            if draft.model is self._content.model:
                self.quads.apply(change)
            else:
                self._content.apply(change, draft.theory)
            self.warnings = tuple(dict.fromkeys(draft.warnings))

    def preview_table(self, source: Any, mapping: Any = None, *, replace: bool = False) -> Preview:
        """Say what a table would add, and which of its rows are bad. Nothing changes.

        `source` is a file, a frame or a dictionary of columns; `mapping` is a file, a `TableMapping` or a dictionary.
        """
        with self._lock:
            chosen = as_mapping(mapping)
            chosen = dataclasses.replace(chosen, scenario=chosen.scenario or self._home)
            return preview(self.model.terms, self.quads, source, chosen, replacing=replace)

    def load_table(
        self, source: Any, mapping: Any = None, *, replace: bool = False, skip_bad_rows: bool = False
    ) -> Preview:
        """Add one table as `load` does, and return what was read."""
        with self._lock:
            found = self.preview_table(source, mapping, replace=replace)
            warnings = found.accepted(skip_bad_rows=skip_bad_rows)
            self.quads.apply(found.change)
            self.warnings = tuple(dict.fromkeys(self.warnings + warnings))
            return found
