"""Opening, saving and closing, without ever losing work."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tkinter import filedialog

from fmebn.bundled import Example
from fmebn.errors import FmebnError
from fmebn.files import PathLike
from fmebn.gui.session.owl import import_ontology
from fmebn.gui.session.preferences import Preferences
from fmebn.gui.session.recovery import Leftover, Recovery, discard
from fmebn.gui.session.storage import Saved, blank, open_example, open_files, open_store, stamp_of
from fmebn.gui.views.desk import Desk
from fmebn.gui.views.notices import Banner
from fmebn.gui.views.sheets import ask
from fmebn.gui.views.widgets import Action, Delay
from fmebn.ontology.rdf.syntaxes import SYNTAXES
from fmebn.ontology.sources import EXTENSIONS
from fmebn.reasoner.formats import FORMATS

READABLE = [("Models and findings", EXTENSIONS), ("Bayesian networks", list(FORMATS))]
WRITABLE = [("Text", [".mebn"]), ("Fuzzy PR-OWL", list(SYNTAXES))]


class Filing:
    def __init__(self, desk: Desk, banner: Banner, preferences: Preferences, recovery: Recovery) -> None:
        self.desk, self.session, self.banner = desk, desk.session, banner
        self.preferences, self.recovery = preferences, recovery
        self.keeping = Delay(banner, 1000, recovery.keep)
        self.watching = Delay(banner, 1500, self._watch)
        self._noticed: object = None
        self.session.changed.connect(self.keeping.start)
        self.session.saved.connect(self._saved)
        self.session.lost.connect(self._lost)
        self.watching.start()

    def new(self) -> None:
        self.leaving(lambda: self.session.open(blank))

    def choose_file(self) -> None:
        if path := self.desk.file_to_read("Open a model", READABLE):
            self.open([path])

    def choose_store(self) -> None:
        if directory := filedialog.askdirectory(parent=self.banner, title="Open a store", mustexist=True):
            self.open([directory])

    def open(self, sources: Sequence[PathLike]) -> None:
        """Open files, or a store. Files that come with a store are added to it, as an edit that has yet to be saved."""
        paths = [Path(each).absolute() for each in sources]
        store = next((path for path in paths if path.is_dir()), None)
        others = [path for path in paths if path != store]
        opener = partial(open_store, store) if store else partial(open_files, paths)
        first = ("Add files", lambda workspace: workspace.load(*others)) if store and others else None
        self.leaving(lambda: self.session.open(opener, first, lambda: self.preferences.remember(paths)))

    def open_example(self, example: Example) -> None:
        def show() -> None:
            if example.queries:
                self.desk.inquiry.ask(example.queries[0])

        self.leaving(lambda: self.session.open(partial(open_example, example), done=show))

    def add_files(self) -> None:
        if path := self.desk.file_to_read("Add findings or facts", READABLE):
            self.session.apply(f"Add {path.name}", lambda workspace: workspace.load(path))

    def import_ontology(self) -> None:
        if path := self.desk.file_to_read("Import an ontology", [("Ontologies", list(SYNTAXES))]):
            self.session.apply(f"Import {path.name}", partial(import_ontology, path=path))

    def save(self, then: Action | None = None) -> None:
        if self.session.snapshot.home.path:
            self.session.save(None, then)
        else:
            self.save_as(then)

    def save_as(self, then: Action | None = None) -> None:
        if path := self.desk.file_to_write("Save as", Path(self.session.snapshot.home.title).stem, WRITABLE):
            self.session.save(path, then)

    def leaving(self, proceed: Action) -> None:
        """Go ahead once the edits that are under way are done, and are saved or given up."""

        def decide(_: object) -> None:
            if not self.session.snapshot.unsaved:
                proceed()
                return
            choices = {"Don't save": proceed, "Save": lambda: self.save(proceed)}
            title = f"Save the changes to {self.session.snapshot.home.title}?"
            ask(self.desk.look, title, "They will be lost otherwise.", (), choices)

        self.session.settling()
        self.session.run("Finishing", lambda _: None, decide)

    def offer_recovery(self) -> None:
        if leftover := next(self.recovery.leftovers(), None):
            self._offer(leftover, f"The workbench stopped while {leftover.title} had unsaved changes.")

    def _offer(self, leftover: Leftover, sentence: str) -> None:
        choices: dict[str, Action] = {
            "Discard": partial(discard, leftover.file),
            "Recover": lambda: self.leaving(partial(self.recovery.restore, leftover)),
        }
        self.banner.show(sentence, "accent", choices)

    def _lost(self, error: FmebnError) -> None:
        last = self.session.snapshot
        sentence, sources = f"{last.home.title} was closed, as {error}.", last.home.sources
        if leftover := self.recovery.abandon():
            self._offer(leftover, f"{sentence} There is a copy of its unsaved changes.")
        else:
            loss = " No copy of its unsaved changes had been kept yet." * last.unsaved
            self.banner.show(sentence + loss, "finding", {"Reopen": partial(self.open, sources)} if sources else None)

    def _saved(self, saved: Saved) -> None:
        self.desk.tell(f"Saved {'' if saved.home else 'a copy as '}{saved.path}")
        if saved.home:
            self.preferences.remember([saved.path])
        if saved.notes:
            self.banner.show(f"Saved {saved.path.name}; {'; '.join(saved.notes[:4])}", "finding")

    def _watch(self) -> None:
        self.watching.start()
        home = self.session.snapshot.home
        changed = [(path, stamp_of(path)) for path in home.changed_outside()]
        if changed and changed != self._noticed and not self.session.jobs.busy:
            self._noticed = changed
            self.banner.show(
                f"Another program has changed {changed[0][0].name}.",
                "finding",
                {"Reload": partial(self.open, home.sources)},
            )
