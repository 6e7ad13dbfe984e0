"""Every example and every third-party model opens in the window, draws cleanly and answers."""

from itertools import combinations

import pytest

from fmebn.bundled import examples
from fmebn.gui.drawings.shapes import Box
from fmebn.gui.session.things import Kind, Thing
from fmebn.ontology.names import Atom
from tests.gui.driver import Driver
from tests.support import EXAMPLES, SHARED, prepared, prowl_cases

CASES = {case.get("model"): case for case in reversed(prowl_cases("cases.json"))}
MODELS = sorted(path.relative_to(SHARED / "prowl").as_posix() for path in SHARED.glob("prowl/*/*.owl")) or ["absent"]
THEORIES = [
    path for path in sorted(EXAMPLES.glob("*/*.mebn")) if "\ntheory " in "\n" + path.read_text(encoding="utf-8")
]


@pytest.fixture(scope="module")
def driver(display, worker, tmp_path_factory):
    made = Driver(display, worker, tmp_path_factory.mktemp("state"))
    yield made
    made.close()


def inside(point, outline):
    """Whether a point lies in a convex, clockwise outline."""
    edges = zip(outline, (*outline[1:], outline[0]), strict=True)
    return all((x1 - x0) * (point[1] - y0) - (y1 - y0) * (point[0] - x0) >= -1e-6 for (x0, y0), (x1, y1) in edges)


def require_clean(board, node_of):
    """Check what Tk really drew: no two nodes or labels meet, and each label lies within its node."""
    outlines, labels = {}, []
    items = iter(item for item in board.find_all() if board.type(item) == "text")
    for shape in board.shapes:
        if shape.kind == "text":
            labels.append((shape, Box(*(each / board.factor for each in board.bbox(next(items)))).grown(-2)))
        elif node_of(shape.key):
            outlines.setdefault(node_of(shape.key), shape.points)
    assert outlines or not board.shapes
    for shape, (left, top, right, bottom) in labels:
        corners = (left, top), (right, top), (left, bottom), (right, bottom)
        assert all(inside(corner, outlines[node_of(shape.key)]) for corner in corners), shape.text
    for boxes in ([box for _, box in labels], list(map(Box.holding, outlines.values()))):
        assert not any(one.meets(other) for one, other in combinations(boxes, 2))


def check(driver, query):
    for fragment in driver.session.snapshot.theory.fragments:
        driver.desk.visit(Thing(Kind.FRAGMENT, fragment.name))
        driver.settle()
        require_clean(
            driver.views["Diagram"].board, lambda key: isinstance(key, Thing) and key.kind is not Kind.LINK and key
        )
    driver.desk.inquiry.ask(query)
    driver.settle()
    assert not driver.desk.inquiry.error and not driver.window.banner.text
    require_clean(driver.views["Network"].board, lambda key: key and key.atom)
    return dict(driver.desk.inquiry.outcome.answers[0].belief)


def opened(driver, *sources):
    driver.window.filing.open(sources)
    driver.settle()
    if driver.sheet:
        driver.click(driver.sheet.buttons.buttons["Don't save"])
    assert driver.session.snapshot.home.title == sources[0].name, driver.window.banner.text


def any_query(driver):
    """Give every class an entity, and return a query about the first variable that has states of its own."""
    theory = driver.session.snapshot.theory
    name = next(name for name, domain in theory.domains.items() if domain.states)
    entities = []

    def populate(workspace):
        for kind in theory.signatures[name]:
            if not workspace.entities(kind):
                workspace.add_entities(kind, [f"a{kind}"])
        return [workspace.entities(kind)[0] for kind in theory.signatures[name]]

    driver.session.apply("Populate", populate, done=entities.extend)
    driver.settle()
    return str(Atom(name, tuple(entities)))


@pytest.mark.parametrize("path", THEORIES, ids=lambda path: path.name)
def test_examples(driver, path):
    own = [
        each
        for each in examples().values()
        if [each.name, path.name] == [path.parent.name, *(s.name for s in each.sources[:1])]
    ]
    opened(driver, path, *(own[0].sources[1:] if own else ()))
    assert sum(check(driver, own[0].queries[0] if own else any_query(driver)).values()) == pytest.approx(1)


@pytest.mark.parametrize("model", MODELS)
def test_third_party_models(shared, driver, model):
    case = CASES.get(model, {"model": model})
    opened(driver, *(shared / "prowl" / case[key] for key in ("model", "findings_file") if key in case))
    if "query" not in case:
        assert sum(check(driver, any_query(driver)).values()) == pytest.approx(1)
        return
    driver.session.apply("Prepare", lambda workspace: prepared(case, workspace) and None)
    driver.settle()
    assert check(driver, case["query"]) == pytest.approx(case["posterior"], abs=1e-5)
