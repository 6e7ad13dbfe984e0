import fmebn
from tests.support import EXAMPLES

HARBOUR = EXAMPLES / "harbour" / "harbour.mebn"


def test_a_name_without_its_prefix_is_warned_of():
    kb = fmebn.load(HARBOUR)
    assert not kb.assuming("Suspect(mar:lee) = true", "Suspect(nobody) = true", "Hostile(lee) = true").warnings
    kb.load_text("findings\n  Hostile(aurora) = true", "night.mebn")
    kb.observe("Suspect(lee) = true", scenario="Night")
    first, second = map(str, kb.warnings)
    assert first.startswith("night.mebn:2") and "aurora is another Ship than mar:aurora" in first
    assert "lee is another Person than mar:lee" in second


def test_the_command_line_shows_the_warning(cli):
    run = cli("query", HARBOUR, "-f", "Suspect(lee) = true", "-q", "Hostile(mar:aurora)")
    assert run.status == 0 and run.err.count("is the prefix missing?") == 1
