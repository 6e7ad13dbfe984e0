import json
import os
from pathlib import Path
from typing import NamedTuple

import fmebn

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
SHARED = Path(os.environ.get("FMEBN_TEST_DATA", ROOT.parent / "shared" / "data"))
TRACK_OF_SHIPS = """
entity Ship, Step = ordered 1..%d
fragment Motion(s: Ship, t: Step)
  Moving(s, t): bool given Moving(s, prev t)
    initially ~ 0.5
    if Moving ~ 0.9
    else ~ 0.2
  Wake(s, t): bool given Moving(s, t)
    if Moving ~ 0.8
    else ~ 0.3
"""


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def model(text):
    """Load `.mebn` text. Its `theory` line may be left out."""
    kb = fmebn.load()
    kb.load_text(text if "theory " in text else f"theory Test\n{text}", "test.mebn")
    return kb


def prowl_cases(*files):
    """The reference queries on third-party PR-OWL models, or one placeholder for the `shared` fixture to skip."""
    if not SHARED.is_dir():
        return [{"id": "absent"}]
    return [case for name in files for case in json.loads((SHARED / "prowl" / name).read_text())]


def prepared(case, kb=None):
    """Load one of `prowl_cases`, or add all but its model to `kb`."""
    kb = kb or fmebn.load(SHARED / "prowl" / case["model"])
    if "findings_file" in case:
        kb.load(SHARED / "prowl" / case["findings_file"])
    for kind, entities in case.get("order", {}).items():
        kb.set_order(kind, entities)
    for kind, entities in case.get("entities", {}).items():
        kb.add_entities(kind, entities)
    kb.observe(*case["findings"])
    return kb
