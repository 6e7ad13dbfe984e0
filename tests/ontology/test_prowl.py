import pytest

import fmebn
from fmebn import FmebnError
from fmebn.ontology.names import Atom
from tests.support import prepared, prowl_cases

CASES = prowl_cases("cases.json", "divergences.json")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reference_answers(shared, case):
    answer = prepared(case).query(case["query"])
    assert dict(answer) == pytest.approx(case["posterior_float64"], abs=1e-9)
    if "posterior" in case:
        assert dict(answer) == pytest.approx(case["posterior"], abs=1e-4)
        assert set(answer.network) <= set(case["ssbn"])


@pytest.mark.parametrize(
    "case", [c for c in prowl_cases("cases.json") if c["id"].startswith(("vehicle-", "absent"))], ids=lambda c: c["id"]
)
def test_vehicle_answers_on_the_command_line(shared, cli, case):
    sources = [shared / "prowl" / case[key] for key in ("model", "findings_file") if key in case]
    options = [f"--order={kind}={','.join(entities)}" for kind, entities in case.get("order", {}).items()]
    result = cli(
        "query", *sources, *options, *(f"-f{each}" for each in case["findings"]), "-q", case["query"], "--json"
    ).json
    assert result["answers"] == {case["query"]: pytest.approx(case["posterior"], abs=1e-4)}
    assert result["exact"] is True
    assert result["nodes"] <= case["ssbn_nodes"]


MODELS = sorted({case.get("model", "absent") for case in CASES})


def sample_atoms(kb):
    """One ground variable of each variable whose types have entities."""
    for name, types in kb.theory.signatures.items():
        pools = [kb.entities(kind) for kind in types]
        if all(pools):
            yield Atom(name, tuple(pool[place % len(pool)] for place, pool in enumerate(pools)))


def outcome(kb, atom):
    try:
        return dict(kb.query(atom))
    except FmebnError as error:
        return {type(error).__name__: 1}


@pytest.mark.parametrize("suffix", [".mebn", ".ttl", ".ubf"])
@pytest.mark.parametrize("name", MODELS)
def test_models_answer_the_same_after_conversion(shared, tmp_path, name, suffix):
    cases = [case for case in CASES if case["model"] == name]
    bare = fmebn.load(shared / "prowl" / name)
    path = tmp_path / f"copy{suffix}"
    assert bare.save(path).losses == []
    converted = fmebn.load(path)
    for case in cases:
        answer = prepared(case, converted.scratch()).query(case["query"])
        assert dict(answer) == pytest.approx(case["posterior_float64"], abs=1e-9)
    original = prepared(cases[0], bare)  # This time the findings go into the file too.
    original.save(path)
    copy = fmebn.load(path)
    assert {(each.fragment, each.node) for each in copy.document().placements} >= {
        (each.fragment, each.node) for each in original.document().placements
    }
    for atom in sample_atoms(original):
        assert outcome(copy, atom) == pytest.approx(outcome(original, atom), abs=1e-9), atom
