"""Small invented PR-OWL 2 models, as Turtle."""

import json
import re
from itertools import count

HEAD = """@prefix : <https://example.org/pets#> . @prefix p: <http://www.pr-owl.org/pr-owl2.owl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Pets a p:MTheory .
"""
_serial = count()


def iri(name):
    return f'"https://example.org/pets#{name}"'


def expression(fragment, text):
    """`text` is a call such as `not(equalTo(a,b))`. A capital starts a variable, and `:` a constant."""
    tokens = iter(re.findall(r"[:\w]+|[()]", text + " end"))

    def read(name):
        following = next(tokens)
        if following != "(":
            return (name if name.startswith(":") else f":{fragment}.{name}"), following
        arguments, token = [], next(tokens)
        while token != ")":
            term, token = read(token)
            arguments.append(f"p:hasArgument [ p:hasArgumentNumber {len(arguments) + 1} ; p:typeOfArgument {term} ] ;")
        function = f":RV_{name}" if name[0].isupper() else f"p:{name}"
        return f"[ {' '.join(arguments)} p:typeOfMExpression {function} ]", next(tokens)

    return read(next(tokens))[0]


def fragment(name, contexts=(), **variables):
    lines = [f":Pets p:hasMFrag :Domain_MFrag.{name} ."]
    for variable, kind in variables.items():
        lines.append(f":Domain_MFrag.{name} p:hasOrdinaryVariable :{name}.{variable} .")
        lines.append(f":{name}.{variable} p:isSubstitutedBy {iri(kind)} .")
    for each in contexts:
        lines.append(
            f":CX{next(_serial)} p:isContextNodeIn :Domain_MFrag.{name} ; p:hasMExpression {expression(name, each)} ."
        )
    return "\n".join(lines) + "\n"


def resident(home, call, values="", script="", parents=(), mapped="", roles=()):
    """With no `values` it is Boolean. Each role is `isSubjectIn p` or `isObjectIn p`."""
    name = call.partition("(")[0]
    node = f":Domain_Res.{name}"
    lines = [f"{node} p:isResidentNodeIn :Domain_MFrag.{home} ; p:hasMExpression {expression(home, call)} ."]
    lines += [f"{node} p:hasProbabilityDistribution [ p:hasDeclaration {json.dumps(script)} ] ."]
    lines += [f"{node} p:hasParent [ p:hasMExpression {expression(home, parent)} ] ." for parent in parents]
    lines += [f":RV_{name} p:hasPossibleValues {iri(value)} ." for value in values.split()]
    lines += [] if values else [f":RV_{name} a p:BooleanRandomVariable ."]
    lines += [f":RV_{name} p:definesUncertaintyOf {iri(mapped)} ."] if mapped else []
    for place, (link, tie) in enumerate(map(str.split, roles), 1):
        lines.append(f":RV_{name} p:hasArgument [ p:hasArgumentNumber {place} ; p:{link} {iri(tie)} ] .")
    return "\n".join(lines) + "\n"


YARD = (
    HEAD
    + fragment("Dogs", dog="Dog")
    + resident("Dogs", "Loud(dog)", script="[ true = .5, absurd = 0 ]", mapped="loud")
    + fragment("Links", dog="Dog", cat="Cat", day="Day")
    + resident("Links", "Chases(dog,cat)", mapped="chases", roles=["isSubjectIn chases", "isObjectIn chases"])
    + fragment("Cats", ["Chases(dog,cat)"], dog="Dog", cat="Cat")
    + resident(
        "Cats",
        "Fear(cat)",
        "Lo Mid Hi",
        "if any dog have (Loud = true) [ Hi = MIN(.9 ; .25 * CARDINALITY(dog)), absurd = 0 ] else [ Lo = 1 ]",
        ["Loud(dog)"],
    )
    + """:rex a :Dog ; :loud true ; :chases :tom . :max a :Dog ; :loud true ; :chases :tom .
:pip a :Dog ; :loud false ; :chases :tom . :tom a :Cat . :mon a :Day .
"""
)
