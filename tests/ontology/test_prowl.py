import pytest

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
