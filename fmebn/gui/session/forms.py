"""The form that edits each kind of thing."""

from collections.abc import Callable, Sequence
from itertools import islice, product
from typing import Any, Literal, NamedTuple

from fmebn.gui.session import declaring, modelling
from fmebn.gui.session.curves import even_terms
from fmebn.gui.session.fields import declarations_text, names_text
from fmebn.gui.session.scenarios import LOOSE, put_scenario
from fmebn.gui.session.things import Kind, Thing, call_text, fragment_named, value_of
from fmebn.ontology.evidence import BOOLEAN
from fmebn.ontology.expressions import Ordinary
from fmebn.ontology.scales import Scale
from fmebn.ontology.text.phrases import number_text
from fmebn.ontology.text.printer import parent_text
from fmebn.ontology.theory import EntityType, Fragment, Parent, Relation, Resident, Theory
from fmebn.ontology.tnorms import TNORMS


class Field(NamedTuple):
    """A `choice` is one of the `choices`, and a `line` may be. A `switch` is on if its value is not empty."""

    label: str
    value: str = ""
    hint: str = ""
    choices: Sequence[str] = ()
    style: Literal["line", "choice", "switch", "note"] = "line"


class Form(NamedTuple):
    """`edit` takes a workspace, and then the text of each field."""

    fields: Sequence[Field]
    edit: Callable[..., Thing]


def form_of(theory: Theory, scenarios: Sequence[str], thing: Thing, degree: float = 1.0) -> Form | None:
    """Return the form for a thing, or for a new one of its kind. `degree` is an entity's in its class."""
    value: Any = value_of(theory, thing)
    old, classes = thing.name, list(theory.type_named)
    fragment = fragment_named(theory, thing.within) or Fragment("", ())
    match thing.kind:
        case Kind.THEORY:
            exponent = Field("Exponent", number_text(theory.exponent), "turns degrees into weights")
            tnorm = Field("T-norm", theory.tnorm, choices=list(TNORMS), style="choice")
            return Form([Field("Name", theory.name), exponent, tnorm, _note(theory.note)], declaring.put_theory)
        case Kind.CLASS:
            return _class(value or EntityType(""), classes)
        case Kind.RELATION:
            return _relation(value or Relation("", ()))
        case Kind.SCALE:
            return _scale(value)
        case Kind.SCENARIO:
            sources = [*scenarios, LOOSE]
            start = [] if old else [Field("Starts with", sources[0], choices=sources, style="choice")]
            return Form([Field("Name", old, "Tuesday"), *start], _after(put_scenario, old))
        case Kind.ENTITY:
            return _entity(thing, classes, degree)
        case Kind.FRAGMENT | Kind.ORDINARY:
            return _fragment(value or Fragment("", ()) if thing.kind is Kind.FRAGMENT else fragment)
        case Kind.VARIABLE:
            return _variable(theory, fragment, value or Resident("", tuple(fragment.types)[:1], BOOLEAN))
        case Kind.CONTEXT:
            formula = Field("Formula", old, "near(p, q) and p != q")
            return Form([formula], _after(modelling.put_context, thing.within, old))
        case Kind.INPUT:
            return _input(theory, fragment, old)
    return None


def _after(edit: Callable[..., Thing], *first: str) -> Callable[..., Thing]:
    return lambda workspace, *fields: edit(workspace, *first, *fields)


def _note(note: str) -> Field:
    return Field("Note", note, style="note")


def _class(kind: EntityType, classes: Sequence[str]) -> Form:
    order = f"{kind.first}..{kind.last}" if kind.first is not None else names_text(kind.members) or "ordered"
    fields = [
        Field("Name", kind.name, "Person"),
        Field(
            "Subclass of",
            kind.supertype,
            choices=["", *(each for each in classes if each != kind.name)],
            style="choice",
        ),
        Field("Order", order if kind.ordered else "", "for time steps: 0..23"),
        Field("OWL class", kind.link, "optional: mar:Vessel"),
        _note(kind.note),
    ]
    return Form(fields, _after(declaring.put_class, kind.name))


def _relation(relation: Relation) -> Form:
    fields = [
        Field("Name", relation.name, "near"),
        Field("Classes", names_text(relation.types), "Person, Person"),
        Field("OWL property", relation.link, "optional: mar:crewOf"),
        _note(relation.note),
    ]
    return Form(fields, _after(declaring.put_relation, relation.name))


def _scale(given: Scale | None) -> Form:
    scale = given or Scale("", 0, 100, even_terms(["low", "medium", "high"], 0, 100))
    fields = [
        Field("Name", scale.name, "Knots"),
        Field("From", number_text(scale.low)),
        Field("To", number_text(scale.high)),
        Field("Unit", scale.unit, "optional: kn"),
        Field("Terms", names_text(scale.states)),
        _note(scale.note),
    ]
    return Form(fields, _after(declaring.put_scale, scale.name))


def _entity(thing: Thing, classes: Sequence[str], degree: float) -> Form:
    fields = [
        Field("Name", names_text([thing.name] if thing.name else []), "ann, bo, cy"),
        Field("Degree", number_text(degree)),
    ]
    if thing.name:
        return Form(fields, _after(declaring.put_entity, thing.name, thing.within))
    kind = Field("Class", thing.within or next(iter(classes), ""), choices=classes, style="choice")
    return Form(
        [*fields, kind], lambda workspace, name, grade, kind: declaring.put_entity(workspace, "", kind, name, grade)
    )


def _fragment(fragment: Fragment) -> Form:
    variables = Field("Ordinary variables", declarations_text(fragment), "p: Person, q: Person")
    return Form(
        [Field("Name", fragment.name, "Habit"), variables, _note(fragment.note)],
        _after(modelling.put_fragment, fragment.name),
    )


def _variable(theory: Theory, fragment: Fragment, resident: Resident) -> Form:
    states = (
        "bool" if resident.states == BOOLEAN else resident.scale or resident.entity_type or names_text(resident.states)
    )
    fields = [
        Field("Name", resident.name, "Smokes"),
        Field("Arguments", names_text(resident.arguments), names_text(fragment.types)),
        Field("States", states, choices=["bool", "low, medium, high", *theory.scale_named, *theory.type_named]),
        Field("The states are in order", "on" * resident.ordered, style="switch"),
        Field("Parents", ", ".join(map(parent_text, resident.parents)), "none"),
        Field("OWL property", resident.link, "optional: mar:speed"),
        _note(resident.note),
    ]
    return Form(fields, _after(modelling.put_variable, fragment.name, resident.name))


def _input(theory: Theory, fragment: Fragment, old: str) -> Form:
    """Offer each variable with every way to fill its arguments from the fragment's own."""
    calls = [
        call_text(Parent(name, tuple(map(Ordinary, arguments))))
        for name in theory.variables
        for arguments in islice(product(*(_of_type(theory, fragment, kind) for kind in theory.signatures[name])), 8)
    ]
    own = [each.name for each in fragment.residents]
    children = [each.name for each in fragment.residents if old in map(call_text, each.parents)] if old else own[-1:]
    fields = [Field("Variable", old, choices=calls), Field("Parent of", names_text(children), choices=own)]
    return Form(fields, _after(modelling.put_input, fragment.name, old))


def _of_type(theory: Theory, fragment: Fragment, kind: str) -> list[str]:
    return [name for name, own in fragment.types.items() if kind in theory.lineage(own)]
