"""The one window: where each view lies, and what the menus do."""

import tkinter as tk
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tkinter import ttk
from typing import Any

from platformdirs import user_state_path

from fmebn.errors import Cancelled, FmebnError
from fmebn.files import PathLike
from fmebn.gui.session.document import Session
from fmebn.gui.session.focus import Focus
from fmebn.gui.session.inquiry import Inquiry
from fmebn.gui.session.preferences import Preferences
from fmebn.gui.session.recovery import Recovery
from fmebn.gui.session.storage import openable_examples
from fmebn.gui.session.things import Kind
from fmebn.gui.session.worker import Worker
from fmebn.gui.views import menus
from fmebn.gui.views.analysis import ANALYSES, AnalysisView
from fmebn.gui.views.asking import QueryBar
from fmebn.gui.views.canvases import Board
from fmebn.gui.views.desk import Deck, Desk
from fmebn.gui.views.diagram import DiagramView
from fmebn.gui.views.distribution import DistributionView
from fmebn.gui.views.filing import Filing
from fmebn.gui.views.findings import FindingsView
from fmebn.gui.views.importing import import_table
from fmebn.gui.views.inspector import Inspector
from fmebn.gui.views.learning import LearnSheet
from fmebn.gui.views.look import Look
from fmebn.gui.views.menus import Command, Commands
from fmebn.gui.views.network import NetworkView
from fmebn.gui.views.notices import Banner, StatusBar
from fmebn.gui.views.problems import ProblemsView
from fmebn.gui.views.results import ResultsView
from fmebn.gui.views.scales import ScaleView
from fmebn.gui.views.sheets import ask, open_sheet
from fmebn.gui.views.sparql import SparqlView
from fmebn.gui.views.text import TextView
from fmebn.gui.views.timeline import TimelineView
from fmebn.gui.views.tree import TreeView
from fmebn.gui.views.welcome import Welcome
from fmebn.gui.views.widgets import Toolbar, on, rule
from fmebn.pictures.bars import printable
from fmebn.reasoner.inference.compiler import is_cached, warm_up

PAGES = {
    "Diagram": DiagramView,
    "Text": TextView,
    "Distribution": DistributionView,
    "Scales": ScaleView,
    "Network": NetworkView,
    "Timeline": TimelineView,
    "Analysis": AnalysisView,
}
PANELS = {"Results": ResultsView, "Findings": FindingsView, "Problems": ProblemsView, "SPARQL": SparqlView}
PANEL_HEIGHT, PANEL_SHARES = 172, {"Findings": 0.34, "SPARQL": 0.44}
CREATABLE = (
    Kind.CLASS,
    Kind.ENTITY,
    Kind.RELATION,
    Kind.SCALE,
    Kind.SCENARIO,
    None,
    Kind.FRAGMENT,
    Kind.VARIABLE,
    Kind.INPUT,
    Kind.CONTEXT,
)


class Window:
    """`state` is the folder for preferences and recovery copies."""

    def __init__(self, root: tk.Tk, worker: Worker, state: Path | None = None) -> None:
        state = state or user_state_path("fmebn", appauthor=False)
        self.root, self.preferences = root, Preferences(state)
        self.look = look = Look(root, "dark" if self.preferences.dark else "light")
        self.session = session = Session(worker)
        self.desk = desk = Desk(look, session, Inquiry(session), Focus(session))
        self.status = StatusBar(root, look, session)
        self.status.pack(side="bottom", fill="x")
        rule(root, look).pack(side="bottom", fill="x")
        self._body = ttk.Frame(root)
        self._body.pack(fill="both", expand=True)
        self.banner = Banner(self._body, look)
        self.filing = Filing(desk, self.banner, self.preferences, Recovery(session, state / "recovery"))
        self._add_toolbar()
        self._add_views()
        self.welcome: Welcome | None = None
        menus.install(root, look, self._menus())
        session.opened.connect(self._opened)
        session.changed.connect(self._changed)
        session.failed.connect(self._failed)
        session.asked.connect(lambda q: ask(look, q.title, q.sentence, q.details, {q.verb: q.proceed}))
        desk.tell.connect(self.status.say)
        on(root, self._escape, "<Escape>")
        root.report_callback_exception = self._crashed
        root.protocol("WM_DELETE_WINDOW", self.quit)
        root.minsize(*look.pad(960, 600))
        root.geometry(
            f"{min(look.px(1500), root.winfo_screenwidth())}x{min(look.px(920), root.winfo_screenheight() - 70)}"
        )

    def start(self, sources: Sequence[PathLike] = ()) -> None:
        self.session.changed()
        self.welcome = Welcome(self._body, self.look, self.filing)
        self.welcome.place(relwidth=1, relheight=1)
        if sources:
            self.filing.open(sources)
        self.filing.offer_recovery()
        if is_cached():  # Otherwise the third click would wait for it.
            self.session.prepare("Loading the engine", warm_up)

    def quit(self) -> None:
        if open_sheet(self.root) is None:
            self.session.jobs.cancel()
            self.filing.leaving(lambda: self.root.after_idle(self.close))

    def close(self) -> None:
        self.root.withdraw()  # A large document takes a while to close.
        self.root.update_idletasks()
        self.session.close()
        self.filing.recovery.close()
        for timer in self.root.tk.splitlist(self.root.tk.call("after", "info")):
            self.root.tk.call("after", "cancel", timer)
        self.root.destroy()

    def _add_toolbar(self) -> None:
        self.tools = Toolbar(self._body, self.look)
        self.tools.configure(padding=self.look.pad(8, 4, 12, 8))
        self.tools.pack(fill="x")
        creating = menus.menu_of(self.tools, self.look, self._creators())
        new = self.tools.add(
            "New ▾", lambda: creating.tk_popup(new.winfo_rootx(), new.winfo_rooty() + new.winfo_height())
        )
        self.tools.add("Save", self.filing.save)
        self.tools.add("Undo", self.session.undo)
        self.tools.add("Redo", self.session.redo)
        self.query = QueryBar(self.tools, self.desk)
        self.query.pack(side="left", fill="x", expand=True, padx=self.look.pad(16, 0))
        rule(self._body, self.look).pack(fill="x")

    def _add_views(self) -> None:
        look, desk = self.look, self.desk
        across = self._panes(self._body, "horizontal")
        across.pack(fill="both", expand=True)
        self.tree, down = TreeView(across, desk), self._panes(across, "vertical")
        self.pages, self.panels = Deck(down, desk, PAGES), Deck(down, desk, PANELS)
        self.inspector = Inspector(across, desk)
        down.add(self.pages, stretch="always", minsize=look.px(200))
        down.add(self.panels, stretch="never", height=look.px(PANEL_HEIGHT), minsize=look.px(36))
        across.add(self.tree, stretch="never", width=look.px(220), minsize=look.px(120))
        across.add(down, stretch="always", minsize=look.px(500))
        across.add(self.inspector, stretch="never", width=look.px(272), minsize=look.px(200))
        desk.go.connect(partial(self._make_room, down))
        desk.page = lambda: self.pages.tabs.current
        self.views: dict[str, Any] = {**self.pages.views, **self.panels.views}
        tab = self.panels.tabs.buttons["Problems"]
        self.views["Problems"].counted.connect(
            lambda count: tab.configure(text=f"Problems ({count})" if count else "Problems")
        )

    def _make_room(self, panes: tk.PanedWindow, name: str) -> None:
        """Give a panel the height that it needs."""
        if name in PANELS:
            height = max(panes.winfo_height() * PANEL_SHARES.get(name, 0), self.look.px(PANEL_HEIGHT))
            panes.add(self.panels, height=round(height))

    def _panes(self, parent: tk.Misc, orient: Any) -> tk.PanedWindow:
        panes = tk.PanedWindow(parent, orient=orient, borderwidth=0, sashwidth=self.look.px(2), opaqueresize=True)
        self.look.paint(panes, lambda colours: panes.configure(background=colours["rule"]))
        return panes

    def _creators(self) -> Commands:
        return [Command(kind.capitalize(), partial(self.desk.create, kind)) if kind else None for kind in CREATABLE]

    def _menus(self) -> dict[str, Commands]:
        filing, session, desk = self.filing, self.session, self.desk
        examples = [
            Command(f"Example: {name}", partial(filing.open_example, each))
            for name, each in openable_examples().items()
        ]
        return {
            "File": [
                Command("New theory", filing.new, ["Ctrl+N"]),
                Command("Open…", filing.choose_file, ["Ctrl+O"]),
                Command("Open a store…", filing.choose_store, ["Ctrl+Shift+O"]),
                None,
                Command("Save", filing.save, ["Ctrl+S"]),
                Command("Save as…", filing.save_as, ["Ctrl+Shift+S"]),
                None,
                Command("Add findings…", filing.add_files),
                Command("Import an ontology…", filing.import_ontology),
                Command("Import a table…", partial(import_table, desk), ["Ctrl+I"]),
                Command("Learn from data…", partial(LearnSheet, desk), ["Ctrl+L"]),
                None,
                Command("Quit", self.quit, ["Ctrl+Q"]),
            ],
            "Edit": [
                Command("Undo", session.undo, ["Ctrl+Z"], lambda: session.snapshot.undo, lambda: session.snapshot.undo),
                Command(
                    "Redo",
                    session.redo,
                    ["Ctrl+Shift+Z", "Ctrl+Y"],
                    lambda: session.snapshot.redo,
                    lambda: session.snapshot.redo,
                ),
                None,
                *(Command(name, partial(self._send, f"<<{name}>>")) for name in ("Cut", "Copy", "Paste")),
                Command("Delete", desk.delete_selection, (), lambda: session.selection),
                None,
                Command("Search", self.tree.search.focus_set, ["Ctrl+F"]),
            ],
            "New": self._creators(),
            "Query": [
                Command("Ask…", self.query.entry.focus_set, ["Ctrl+K"]),
                *(Command(name, partial(desk.analyse, name), (), lambda: desk.inquiry.subject) for name in ANALYSES),
                None,
                Command("Check everything", self._check, ["F7"]),
            ],
            "View": [
                *(Command(name, partial(desk.go, name), [f"Ctrl+{number}"]) for number, name in enumerate(PAGES, 1)),
                None,
                *(Command(name, partial(desk.go, name), [f"Alt+{number}"]) for number, name in enumerate(PANELS, 1)),
                None,
                Command("Zoom in", self._zooming(lambda board: board.zoom_by(1.25)), ["Ctrl++", "Ctrl+="]),
                Command("Zoom out", self._zooming(lambda board: board.zoom_by(0.8)), ["Ctrl+-"]),
                Command("Fit", self._zooming(Board.fit), ["Ctrl+0"]),
                None,
                Command("Light or dark", self.switch_theme, ["Ctrl+T"]),
            ],
            "Help": examples,
        }

    def switch_theme(self) -> None:
        self.preferences.dark = not self.preferences.dark
        self.look.use("dark" if self.preferences.dark else "light")
        self.preferences.save()

    def _send(self, event: str) -> None:
        self.root.tk.call("event", "generate", self.root.tk.call("focus", "-lastfor", self.root), event)

    def _zooming(self, zoom: Callable[[Board], object]) -> Callable[[], object]:
        return lambda: (board := getattr(self.views[self.desk.page()], "board", None)) and zoom(board)

    def _check(self) -> None:
        self.desk.go("Problems")
        self.views["Problems"].check(thorough=True)

    def _escape(self) -> None:
        if sheet := open_sheet(self.root):
            sheet.close()
        elif self.banner.tone == "error":
            self.banner.hide()

    def _opened(self) -> None:
        if self.welcome:
            self.welcome.destroy()
            self.welcome = None
        self.status.say("")
        self.desk.go("Text" if self.session.snapshot.faults else "Diagram")

    def _changed(self) -> None:
        snapshot = self.session.snapshot
        self.root.title(f"{snapshot.home.title}{' •' * snapshot.unsaved} - fmebn")
        self.tools.enable(snapshot.undo, "Undo")
        self.tools.enable(snapshot.redo, "Redo")
        if self.banner.tone == "error":
            self.banner.hide()

    def _failed(self, error: FmebnError) -> None:
        if isinstance(error, Cancelled):
            self.status.say(str(error))
            return
        lines = [printable(str(problem)) for problem in error.problems[:4]]
        self.banner.show(
            "\n".join(lines + [f"and {len(error.problems) - 4} more"] * (len(error.problems) > 4)), "error"
        )

    def _crashed(self, kind: type[BaseException], error: BaseException, trace: Any) -> None:
        """Keep the window, and the work in it, after a fault of the program's own."""
        traceback.print_exception(kind, error, trace)
        self.banner.show(f"fmebn has a fault ({kind.__name__}: {error}). The terminal has the details.", "error")
