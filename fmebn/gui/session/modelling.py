"""Edits of fragments: their variables, inputs, contexts, links, distributions and layout."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from fmebn.errors import ModelError, unknown
from fmebn.gui.session import renaming
from fmebn.gui.session.declaring import if_renamed, put
from fmebn.gui.session.fields import read_body, read_context, read_declarations, read_name, read_names, read_parents
from fmebn.gui.session.things import Kind, Thing, call_text, fragment_named, nodes_of, source_of, variable_thing
from fmebn.gui.session.workspace import Workspace
from fmebn.ontology.evidence import BOOLEAN
from fmebn.ontology.expressions import Ordinary
from fmebn.ontology.statements import Placement
from fmebn.ontology.text.lines import resolve
from fmebn.ontology.text.phrases import expression_text
from fmebn.ontology.theory import Fragment, Parent, Resident, Theory
from fmebn.pictures.layers import Point


def _fragment(theory: Theory, name: str) -> Fragment:
    if (fragment := fragment_named(theory, name)) is None:
        raise ModelError(unknown("fragment", name, (each.name for each in theory.fragments)))
    return fragment


def _variable(theory: Theory, name: str) -> Resident:
    if name not in theory.variables:
        raise ModelError(unknown("variable", name, theory.variables))
    return theory.variables[name]


def _with(theory: Theory, fragment: Fragment) -> Theory:
    return replace(theory, fragments=put(theory.fragments, fragment.name, fragment))


def put_fragment(workspace: Workspace, old: str, name: str, variables: str, note: str) -> Thing:
    theory, name = workspace.theory, read_name(name, "fragment")
    before = _fragment(theory, old) if old else Fragment(name, ())
    declared = read_declarations(variables, theory)
    renamed = renaming.paired(list(before.types), [each.name for each in declared])
    fragment = replace(before.rewrite(renaming.of_ordinary(renamed)), name=name, variables=declared, note=note)
    if old:
        names = zip(nodes_of(before), nodes_of(before.rewrite(renaming.of_ordinary(renamed))), strict=True)
        nodes = {was.name: now.name for was, now in names}
        workspace.placements = tuple(
            replace(each, fragment=name, node=nodes.get(each.node, each.node)) if each.fragment == old else each
            for each in workspace.placements
        )
    workspace.revise(replace(theory, fragments=put(theory.fragments, old, fragment)))
    return Thing(Kind.FRAGMENT, name)


def put_variable(
    workspace: Workspace,
    home: str,
    old: str,
    name: str,
    arguments: str,
    states: str,
    ordered: str,
    parents: str,
    link: str,
    note: str,
) -> Thing:
    """`states` is `bool`, a scale, a class, or a list of names."""
    theory, name = workspace.theory, read_name(name, "variable")
    fragment, before = _fragment(theory, home), _variable(theory, old) if old else Resident(name, ())
    listed = read_names(states.strip().removeprefix("{").removesuffix("}"))
    kind = resolve(listed[0], {*theory.scale_named, *theory.type_named, "bool"}) if len(listed) == 1 else ""
    resident = replace(
        before,
        name=name,
        arguments=read_names(arguments),
        states=BOOLEAN if kind == "bool" else () if kind else tuple(map(theory.names.canonical, listed)),
        scale="" if kind == "bool" or kind in theory.type_named.keys() - theory.scale_named.keys() else kind,
        entity_type=kind if kind in theory.type_named and kind not in theory.scale_named else "",
        ordered=bool(ordered) and not kind,
        parents=read_parents(parents, theory, fragment),
        link=theory.names.canonical(link.strip()),
        note=note,
    )
    aliases = {
        was.label: now.label
        for was, now in zip(before.parents, resident.parents, strict=False)
        if call_text(was) == call_text(now) and was.label != now.label
    }
    resident = resident.rewrite(renaming.of_label(aliases))
    changes = if_renamed(renaming.of_variable, old, name)
    if renamed := renaming.paired(before.states, resident.states):
        changes.append(renaming.of_state([name], renamed))
    workspace.revise(_with(theory, replace(fragment, residents=put(fragment.residents, old, resident))), *changes)
    return Thing(Kind.VARIABLE, name, home)


def put_resident(workspace: Workspace, resident: Resident) -> None:
    fragment = workspace.theory.homes[_variable(workspace.theory, resident.name).name]
    residents = put(fragment.residents, resident.name, resident)
    workspace.revise(_with(workspace.theory, replace(fragment, residents=residents)))


def put_formula(workspace: Workspace, name: str, text: str) -> None:
    """Replace a variable's distributions. Any rules in the text are added to its own."""
    before, read = _variable(workspace.theory, name), read_body(text, workspace.theory, name)
    put_resident(workspace, replace(read, rules=before.rules + read.rules))


def put_rules(workspace: Workspace, name: str, rules: Sequence[tuple[str, str, str]]) -> None:
    """Replace a variable's rules. Each is its condition, its conclusion and its weight."""
    before = _variable(workspace.theory, name)
    text = "\n".join(f"rule {when} -> {then} weight {weight.strip() or 1}" for when, then, weight in rules)
    commented = {rule: rule for rule in before.rules}
    read = read_body(text, workspace.theory, name).rules
    put_resident(workspace, replace(before, rules=tuple(commented.get(rule, rule) for rule in read)))


def put_context(workspace: Workspace, home: str, old: str, formula: str) -> Thing:
    fragment = _fragment(workspace.theory, home)
    if not (formulas := read_context(formula, workspace.theory, fragment)):
        raise ModelError("a context needs a formula, such as near(p, q)")
    context = [new for each in fragment.context for new in (formulas if expression_text(each) == old else [each])]
    workspace.revise(_with(workspace.theory, replace(fragment, context=tuple(dict.fromkeys([*context, *formulas])))))
    return Thing(Kind.CONTEXT, expression_text(formulas[0]), home)


def put_input(workspace: Workspace, home: str, old: str, call: str, children: str) -> Thing:
    """An input exists as the parent of its children, so it needs at least one."""
    theory = workspace.theory
    fragment, wanted = _fragment(theory, home), [resolve(each, theory.variables) for each in read_names(children)]
    parents, own = read_parents(call, theory, fragment), [each.name for each in fragment.residents]
    if len(parents) != 1 or not wanted:
        raise ModelError("an input is one variable with its arguments, and the parent of at least one other")
    if stray := next((name for name in wanted if name not in own), None):
        raise ModelError(unknown(f"variable of {home}", stray, own))

    def relinked(resident: Resident) -> Resident:
        if resident.name not in wanted:
            return replace(resident, parents=tuple(each for each in resident.parents if call_text(each) != old))
        if old not in map(call_text, resident.parents):
            return _linked(resident, parents[0])
        edited = (
            replace(parents[0], alias=parents[0].alias or each.alias) if call_text(each) == old else each
            for each in resident.parents
        )
        return replace(resident, parents=tuple(edited))

    workspace.revise(_with(theory, replace(fragment, residents=tuple(map(relinked, fragment.residents)))))
    return source_of(fragment, parents[0])


def link(workspace: Workspace, source: Thing, child: str) -> Thing:
    """Make a node of a diagram the parent of one of its variables."""
    theory = workspace.theory
    if source.kind is Kind.VARIABLE:
        parent = Parent(source.name, tuple(map(Ordinary, _variable(theory, source.name).arguments)))
    else:
        (parent,) = read_parents(source.name, theory, _fragment(theory, source.within))
    put_resident(workspace, _linked(_variable(theory, child), parent))
    return variable_thing(theory, child)


def _linked(resident: Resident, parent: Parent) -> Resident:
    """Add a parent, under an alias if its name is taken."""
    if call_text(parent) in map(call_text, resident.parents):
        return resident
    if parent.label in resident.inputs:
        labels = (f"{parent.variable}{number}" for number in count(2))
        parent = replace(parent, alias=next(each for each in labels if each not in resident.inputs))
    return replace(resident, parents=(*resident.parents, parent))


def place(workspace: Workspace, home: str, centres: Mapping[Thing, Point]) -> None:
    """Say where a fragment's nodes stand. With none, it is laid out automatically."""
    others = (each for each in workspace.placements if each.fragment != home)
    own = (Placement(home, thing.name, round(x), round(y)) for thing, (x, y) in centres.items())
    workspace.placements = (*others, *own)
