"""The document as `.mebn` text."""

import re
import tkinter as tk
from tkinter import ttk

from fmebn.errors import FmebnError
from fmebn.gui.session.things import Kind
from fmebn.gui.session.workspace import Text, Workspace
from fmebn.gui.views.code import CodeEditor
from fmebn.gui.views.desk import Desk, View
from fmebn.ontology.text.phrases import name_text

DECLARED = {
    Kind.FRAGMENT: r"fragment\s+{}",
    Kind.VARIABLE: r"\s+{}\s*(?:\([^()]*\))?\s*:",
    Kind.CLASS: r"entity\s.*?(?<!\w){}",
    Kind.RELATION: r"relation\s.*?(?<!\w){}",
    Kind.SCALE: r"scale\s+{}",
}
"""How the line that declares each kind of thing starts."""


class TextView(View):
    def __init__(self, parent: tk.Misc, desk: Desk) -> None:
        super().__init__(parent, desk, desk.session.changed, desk.session.selected)
        self._whole, self._sent = True, 0
        self._sought: object = None
        self._notice = ttk.Label(self, style="accent-wash.TLabel", padding=self.look.pad(12, 6))
        self._notice.configure(text="This is the theory. The entities and findings stay in the store; see Findings.")
        self.editor = CodeEditor(self, self.look, self._edited)
        self.editor.pack(fill="both", expand=True)
        self.session.settling.connect(self.editor.typing.flush)
        self.session.opened.connect(self.editor.typing.stop)
        desk.locate.connect(self._locate)

    def refresh(self) -> None:
        self.session.read("Writing the text", Workspace.text, self._show)

    def _show(self, text: Text) -> None:
        if self._sent or self.editor.typing.waiting:  # What the editor holds is newer.
            return
        self._whole = text.whole
        self._notice.pack_forget() if text.whole else self._notice.pack(fill="x", before=self.editor)
        self.editor.put(text.content)
        self.editor.mark(text.faults)
        if self._sought != self.session.selection:
            self._sought = self.session.selection
            for kind, name, *_ in self.session.selection[:1]:
                pattern = DECLARED.get(kind, "(?!){}").format(re.escape(name_text(name)) + r"(?!\w)")
                if name and (found := re.search(f"^(?!\n){pattern}", text.content, re.MULTILINE)):
                    self.editor.go_to(text.content.count("\n", 0, found.start()) + 1)

    def _edited(self) -> None:
        content, whole = self.editor.content, self._whole
        self._sent += 1
        self.session.apply("Typing", lambda workspace: workspace.retype(content, whole), self._failed, self._taken)

    def _taken(self, _: object = None) -> None:
        self._sent -= 1

    def _failed(self, error: FmebnError) -> None:
        self._taken()
        self.session.failed(error)

    def _locate(self, line: int, column: int) -> None:
        def show(text: Text) -> None:
            self._show(text)
            self.editor.go_to(line, column)
            self.editor.text.focus_set()

        self.desk.go("Text")
        self.session.run("Writing the text", Workspace.text, show)
