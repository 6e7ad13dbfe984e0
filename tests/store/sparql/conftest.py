import pytest

from tests.support import model

PORT = """
theory Port <urn:port#>
entity Ship, Tanker < Ship, Person, Dock, Hour = ordered 0..3
relation crewOf(Person, Ship), flag(Ship, Dock)
scale Knots 0..40 kn
  slow = falling(10, 20)
  fast = rising(10, 20)
fragment Watchlist(p: Person)
  Suspect(p): bool ~ 0.1
fragment Crew(s: Ship, p: Person) where crewOf(p, s)
  Hostile(s): bool given Suspect(p)
    if any(p: Suspect) ~ 0.6
    else ~ 0.2
fragment Motion(s: Ship, t: Hour)
  Speed(s, t): Knots given Hostile(s)
    if Hostile ~ {slow: 0.25, fast: 0.75}
    else ~ {slow: 0.5, fast: 0.5}
fragment Command(s: Ship)
  Captain(s): Person
findings Monday
  Ship: a, b, c
  Tanker: d
  crewOf(kim, a), crewOf(lee, b), flag(a, north) to 0.4
  Suspect(kim) = true
  Captain(a) = kim, Captain(b) = lee
findings Tuesday
  Ship: a
  Speed(c, 1) = 30
"""
HOSTILE = {"a": 0.6, "b": 0.1 * 0.6 + 0.9 * 0.2, "c": 0.2 * 0.75 / (0.2 * 0.75 + 0.8 * 0.5), "d": 0.2}


@pytest.fixture
def port():
    return model(PORT)
