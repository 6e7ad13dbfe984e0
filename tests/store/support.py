"""An invented theory with one of everything that a store keeps."""

import fmebn
from fmebn.store.backup import every_quad

FLEET = """\
theory Fleet <https://example.org/fleet#>
prefix ex <https://example.org/sea#>
entity Ship = ex:Vessel, Person, Port, Hour = ordered
relation crewOf(Person, Ship) = ex:crewOf
relation docked(Ship, Port, Hour)
relation listed(Person)
scale Knots 0..40 kn
  slow = falling(10, 20)
  fast = rising(10, 20)
fragment People(p: Person)
  Suspect(p): bool ~ 0.1
fragment Crew(s: Ship, p: Person) where crewOf(p, s)
  Hostile(s): bool given Suspect(p)
    if any(p: Suspect) ~ 0.8
    else ~ 0.1
fragment Ships(s: Ship)
  Speed(s): Knots = ex:speed given Hostile(s)
    if Hostile ~ {slow: 0.2, fast: 0.8}
    else ~ {slow: 0.7, fast: 0.3}
  Home(s): Port = ex:home
fragment Watch(s: Ship, t: Hour)
  Seen(s, t): bool ~ 0.5
fragment Pairs(a: Ship, b: Ship)
  Escorts(a, b): bool = ex:escorts ~ 0.2
"""

PREFIXES = """\
@prefix ex: <https://example.org/sea#> . @prefix : <https://example.org/fleet#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


def fleet(directory=None):
    kb = fmebn.open(directory) if directory else fmebn.load()
    kb.load_text(FLEET, "fleet.mebn")
    return kb


def turtle(folder, text, name="sea.ttl"):
    (folder / name).write_text(PREFIXES + text, encoding="utf-8")
    return folder / name


def content(kb):
    return set(every_quad(kb.quads))


def said(kb, *names, **narrowing):
    return sorted(map(str, kb.statements(*names, **narrowing)))
