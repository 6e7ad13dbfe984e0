"""Two series of UnBBayes' example models, at any size."""


def crowd_case(series, size):
    """Return a case like those of `prowl_cases`: `bidders` in one procurement, or `ships` that threaten ours."""
    members = range(1, size + 1)
    if series == "bidders":
        each = ("isParticipantIn(enterprise{0},procurement1)=true", "isResponsibleFor(person{0},enterprise{0})=true")
        findings = [*(text.format(n) for n in members for text in each), "livesAtSameAddress(person1,person2)=true"]
        model, query = "procurement_fraud/FraudInPublicProcurement-v04.owl", "hasRelatedParticipants(procurement1)"
    else:
        each = ("ItExists(ST{0})=true", "IsOwnStarship(ST{0})=false", "StarshipZone(ST{0})=Z1")
        findings = ["ItExists(ST0)=true", "IsOwnStarship(ST0)=true", "StarshipZone(ST0)=Z0"]
        findings += [text.format(n) for n in members for text in each]
        model, query = "startrek/StarTrek.owl", "DangerToSelf(ST0,T0)"
    return {"id": f"{series}-{size}", "model": model, "findings": findings, "query": query}
