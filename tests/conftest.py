import gc
import os
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from fmebn.cli import main
from fmebn.gui.session.worker import Worker
from tests.gui.driver import Driver, missing, virtual_display
from tests.support import SHARED, Run

os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Other people's models and networks, which are not part of this repository."""
    if not SHARED.is_dir():
        pytest.skip("the folder of third-party models is absent; FMEBN_TEST_DATA can name it")
    return SHARED


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        try:
            status = main([str(each) for each in arguments])
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def display():
    if reason := missing():
        pytest.skip(reason)
    with virtual_display() as name:
        yield name
        gc.collect()  # Tk's objects go while there is still a server.


@pytest.fixture(scope="session")
def worker():
    """The workbench's other process. Tests take turns with one, since each takes a second to start."""
    with closing(Worker()) as made:
        yield made


@pytest.fixture
def driver(display, worker, tmp_path):
    made = Driver(display, worker, tmp_path / "state")
    yield made
    made.close()
