"""The workbench: a `session` that needs no display, `drawings` as plain shapes, and thin Tk `views` of both."""

from collections.abc import Sequence
from contextlib import closing

from fmebn.errors import FmebnError
from fmebn.files import PathLike


def launch(sources: Sequence[PathLike] = ()) -> None:
    """Open the window, and return when it is closed. Raises `FmebnError` if there is no Tk or no display."""
    try:
        import tkinter
    except ImportError:
        raise FmebnError(
            "the workbench needs Tk: install python3-tk (Debian), python3-tkinter (Fedora) or python-tk (Homebrew)"
        ) from None
    try:
        root = tkinter.Tk(className="fmebn")
    except tkinter.TclError as error:
        if "display" in str(error):
            raise FmebnError(
                "the workbench needs a display: run it on a desktop, or install an X server and connect with 'ssh -X'"
            ) from None
        raise FmebnError("this Python's Tk cannot start: install Python from python.org or your system") from None

    from fmebn.gui.session.worker import Worker

    with closing(Worker()) as worker:  # It starts while the views are imported.
        from fmebn.gui.views.window import Window

        Window(root, worker).start(sources)
        root.mainloop()
