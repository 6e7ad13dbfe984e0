from functools import partial

import pytest

from fmebn.gui.session.document import Session
from fmebn.gui.session.forms import form_of
from fmebn.gui.session.inquiry import Inquiry
from fmebn.gui.session.storage import open_files
from fmebn.gui.session.workspace import Workspace


class Bench:
    """A session with no window, whose every call waits for its result. Errors are raised, and questions kept."""

    def __init__(self, worker):
        self.session = Session(worker)
        self.inquiry = Inquiry(self.session)
        self.errors, self.questions = [], []
        self.session.failed.connect(self.errors.append)
        self.session.asked.connect(self.questions.append)

    def finish(self):
        self.session.jobs.finish()
        if self.errors:
            raise self.errors.pop()

    def open(self, *sources):
        self.session.open(partial(open_files, sources))
        self.finish()

    def do(self, edit, *arguments):
        self.session.apply("Edit", lambda workspace: edit(workspace, *arguments))
        self.finish()

    def agree(self):
        """Go ahead with the last question, and return what it warned of."""
        question = self.questions.pop()
        question.proceed()
        self.finish()
        return list(question.details)

    def fill(self, thing, **texts):
        """Send a thing's form, with some fields changed. An underscore in a field's name is a space."""
        form = form_of(self.theory, self.session.snapshot.scenarios, thing)
        values = [texts.pop(field.label.replace(" ", "_"), field.value) for field in form.fields]
        assert not texts
        self.do(form.edit, *values)

    def read(self, work):
        found = []
        self.session.run("Reading", work, found.append)
        self.finish()
        return found[0]

    def undo(self):
        self.session.undo()
        self.finish()

    def save(self, path=None):
        self.session.save(path)
        self.finish()

    def belief(self, atom):
        return self.read(lambda workspace: dict(workspace.query(atom)))

    @property
    def text(self):
        return self.read(Workspace.text).content

    @property
    def theory(self):
        return self.session.snapshot.theory


@pytest.fixture
def bench(worker):
    made = Bench(worker)
    yield made
    made.session.close()
