"""Random theories, as text, small enough to enumerate and between them using every part of the language."""

import itertools
import random
from typing import NamedTuple

MOST_WORLDS = 60_000
DEGREES = [1, 1, 1, 0.9, 0.625, 0.4, 0]
KINDS = {"bool": ["true", "false"], "{a, b, c}": ["a", "b", "c"], "Level": ["low", "mid", "high"]}
ORDINARY = {"p": "P", "q": "P", "z": "Z", "t": "T"}


class Variable(NamedTuple):
    name: str
    types: list[str]
    kind: str
    states: list[str]


def random_theory(seed):
    return _Writer(random.Random(seed)).text()


class _Writer:
    def __init__(self, rng):
        self.rng = rng
        self.entities = {
            "P": ["p1", "p2", "p3"][: rng.choice([2, 3, 3])],
            "Z": ["z1", "z2"],
            "T": ["0", "1", "2"][: rng.choice([2, 3])],
        }
        self.variables = []

    def chance(self, probability):
        return self.rng.random() < probability

    def text(self):
        rng = self.rng
        lines = [
            "theory Random <https://example.org/random#>",
            f"exponent {rng.choice([1, 2, 0.5])}",
            f"tnorm {rng.choice(['min', 'min', 'product', 'lukasiewicz'])}",
            f"entity P, Z, T = ordered 0..{len(self.entities['T']) - 1}",
            "relation near(P, P), older(P, P), at(P, Z), tall(P), met(P, P, Z)",
            "scale Level 0..10\n  low = falling(1, 5) mass 2\n  mid = triangle(1, 5, 9)\n  high = rising(5, 9)",
        ]
        worlds = 1
        for number in range(12):
            arguments = rng.choice([["p"], ["p"], ["p"], ["z"], [], ["t"], ["p", "t"], ["p", "z"]])
            kind = rng.choice(["bool", "bool", "bool", "{a, b, c}", "Level"] + ["Z"] * 2 * (arguments == ["p"]))
            variable = Variable(
                f"V{number}", [ORDINARY[name] for name in arguments], kind, KINDS.get(kind, self.entities["Z"])
            )
            if (more := worlds * len(variable.states) ** len(self.groundings(variable.types))) <= MOST_WORLDS:
                worlds = more
                lines += self.fragment(variable, arguments)
                self.variables.append(variable)
        return "\n".join([*lines, "findings Seen", *(f"  {line}" for line in self.findings())]) + "\n"

    def groundings(self, types):
        return list(itertools.product(*(self.entities[kind] for kind in types)))

    def call(self, variable, names):
        return [
            self.rng.choice([name for name in names if ORDINARY[name] == kind] or [None]) for kind in variable.types
        ]

    def fragment(self, variable, own):
        rng = self.rng
        names = own + [name for name in ORDINARY if name not in own and self.chance(0.15 if name == "t" else 0.55)]
        context, fixed = [], set(own)
        references = [each for each in self.variables if each.kind == "Z"]
        if references and "p" in own and "z" in names and "z" not in own and self.chance(0.8):
            context.append(f"{'known ' * self.chance(0.2)}z = {rng.choice(references).name}(p)")
            fixed.add("z")
        context += [each for _ in range(rng.choice([0, 1, 1, 2])) if (each := self.condition(names, 2))]
        parents = []
        for other in rng.sample(self.variables, min(len(self.variables), rng.choice([1, 2, 2, 3]))):
            if None not in (arguments := self.call(other, names)):
                parents.append((other, arguments))
        if "t" in own and self.chance(0.8):
            parents.append((variable, [f"prev {name}" if name == "t" else name for name in own]))
        elif own == ["p"] and "q" in names and self.chance(0.3):
            context.append("older(q, p)")
            parents.append((variable, ["q"]))
        self.parents = [
            (f"U{n}", each, [a for a in arguments if a.split()[-1] not in fixed])
            for n, (each, arguments) in enumerate(parents)
        ]
        self.variable, self.own = variable, own
        given = ", ".join(f"{each.name}({', '.join(arguments)}) as U{n}" for n, (each, arguments) in enumerate(parents))
        body, may_have_rules = self.distribution(2)
        if "prev t" in given and self.chance(0.7):
            body.append(f"initially ~ {self.row()}")
        if self.chance(0.4):
            body.append(f"default ~ {self.row()}")
        for _ in range(rng.choice([0, 0, 1, 2]) if may_have_rules and parents else 0):
            claim = f"{self.test(fuzzy=True)} -> {self.description(variable, peak=True)}"
            body.append(f"rule {claim} weight {rng.choice([1, 0.7, 0.3, 0])}")
        declared = ", ".join(f"{name}: {ORDINARY[name]}" for name in names)
        return [
            f"fragment F{variable.name}({declared})" + (f" where {', '.join(context)}" if context else ""),
            f"  {variable.name}({', '.join(own)}): {variable.kind}" + (f" given {given}" if given else ""),
            *(f"    {line}" for line in body),
        ]

    def condition(self, names, depth):
        rng, options = self.rng, []
        if depth and self.chance(0.45):
            first, second = self.condition(names, depth - 1), self.condition(names, depth - 1)
            if first and second:
                options += [f"({first} {word} {second})" for word in ("and", "or", "implies")]
                options += [f"(not {first})", f"(known {first})", f"({first}) ^ 2"]
            if "q" not in names and (inner := self.condition([*names, "q"], depth - 1)):
                options += [f"(exists q: P ({inner}))", f"(forall q: P ({inner}))"]
        if options:
            return rng.choice(options)
        facts = {
            "near(p, q)": "pq",
            "near(q, p)": "pq",
            "p != q": "pq",
            "at(p, z)": "pz",
            "at(q, z)": "qz",
            "tall(p)": "p",
            "met(p, q, z)": "pqz",
        }
        options = [text for text, needs in facts.items() if set(needs) <= set(names)]
        for other in rng.sample(self.variables, min(2, len(self.variables))):
            if None not in (arguments := self.call(other, names)):
                call = f"{other.name}({', '.join(arguments)})"
                test = f"z = {call}" if other.kind == "Z" and "z" in names else f"{call} is {rng.choice(other.states)}"
                options.append(f"{'known ' * self.chance(0.3)}{test}")
        return rng.choice(options) if options else None

    def numbers(self, zeros=False):
        weights = [self.rng.randint(1, 9) for _ in self.variable.states]
        if zeros:
            weights[self.rng.randrange(len(weights))] = 0
        return [weight / sum(weights) for weight in weights]

    def row(self, zeros=False):
        return (
            "{"
            + ", ".join(f"{state}: {p}" for state, p in zip(self.variable.states, self.numbers(zeros), strict=True))
            + "}"
        )

    def description(self, variable, peak=False):
        rng = self.rng
        state = rng.choice(variable.states)
        graded = (
            "{"
            + ", ".join(
                f"{each}: {1 if peak and each == state else rng.choice([0.2, 0.5, 0.8])}" for each in variable.states
            )
            + "}"
        )
        return rng.choice(
            [state, f"not {state}", graded]
            + [f"{rng.choice(['very', 'somewhat'])} {state}"] * (variable.kind != "Level")
        )

    def literals(self, fuzzy):
        """Return a test of one or two parents, and the ordinary variables that it must range over."""
        rng = self.rng
        chosen = rng.sample(self.parents, min(len(self.parents), rng.choice([1, 1, 2])))
        parts = [
            f"{label} is {self.description(each) if fuzzy else rng.choice(['', 'not ']) + rng.choice(each.states)}"
            for label, each, _ in chosen
        ]
        over = list(dict.fromkeys(name for _, _, loose in chosen for name in loose))
        if "p" in self.own and self.chance(0.2):
            fact = "near(p, q)" if "q" in over else "tall(p)"
            parts.append(fact if fuzzy else f"degree({fact}) > 0.5")
        return rng.choice([" and ", " or "]).join(parts), f"{', '.join(over)}: " if over else ""

    def test(self, fuzzy=False):
        rng, kind = self.rng, self.rng.choice(["any", "any", "all", "count", "share"])
        inner, over = self.literals(fuzzy and kind in ("any", "all"))
        if not over:
            return inner
        comparison = {"count": f" {rng.choice(['>=', '=', '<', '!='])} {rng.choice([1, 2])}", "share": " > 0.55"}.get(
            kind, ""
        )
        test = f"{'not ' * self.chance(0.15)}{kind}({over}{inner}){comparison}"
        return f"{test} {rng.choice(['and', 'or'])} ({self.test(fuzzy)})" if self.chance(0.2) else test

    def distribution(self, depth):
        """Return lines, and whether rules may reshape them."""
        rng, states = self.rng, self.variable.states
        single = [(label, each) for label, each, loose in self.parents if not loose]
        form = (
            rng.choice(["row", "formula", "noisy"] + ["cases"] * 3 * depth + ["table"] * 2 * bool(single))
            if self.parents
            else "row"
        )
        if form == "row":
            zeros = depth < 2 and self.chance(0.25)
            return [f"~ {self.row(zeros)}"], not zeros
        if form == "formula":
            inner, over = self.literals(False)
            formula = rng.choice(
                ["0.9 - 0.8 * 0.6 ^ count({})", "0.1 + min(0.4, 0.3 * count({}))", "0.2 + share({}) / 2"]
            )
            second = f", {states[1]}: (1 - {states[0]}) * 0.3" if len(states) > 2 else ""
            return [f"~ {{{states[0]}: {formula.format(over + inner)}{second}, ...}}"], True
        if form == "noisy":
            causes = [
                f"{over}{inner} ~ {self.row()}"
                for inner, over in (self.literals(False) for _ in range(rng.choice([1, 2])))
            ]
            return [f"~ noisy_max({', '.join(causes)}{f', leak {self.row()}' * self.chance(0.7)})"], False
        if form == "table":
            label, parent = rng.choice(single)
            rows = [
                f"  {state} | {' '.join(map(str, self.numbers()))}" for state in parent.states[: rng.choice([1, 3])]
            ]
            return [f"table {label} | {' '.join(states)}", *rows, f"else ~ {self.row()}"], True
        lines, reshapable = [], True
        for head in ["if", *["elif"] * rng.choice([0, 1, 2]), "else"]:
            inner, fine = self.distribution(depth - 1)
            lines += [head if head == "else" else f"{head} {self.test()}", *(f"  {line}" for line in inner)]
            reshapable &= fine
        return lines, reshapable

    def findings(self):
        rng = self.rng
        yield "P: " + ", ".join(f"{entity} to {rng.choice([1, 1, 1, 1, 0.75])}" for entity in self.entities["P"])
        yield f"Z: z1, z2 to {rng.choice([1, 1, 0.5])}"
        for relation, types in {"near": "PP", "at": "PZ", "tall": "P", "older": "PP", "met": "PPZ"}.items():
            for arguments in self.groundings(types):
                if self.chance(0.75) and (relation != "older" or arguments[0] < arguments[1]):
                    yield f"{relation}({', '.join(arguments)}) to {rng.choice(DEGREES)}"
        for variable in self.variables:
            for arguments in self.groundings(variable.types):
                state = rng.choice(variable.states)
                vector = "{" + ", ".join(f"{each}: {rng.choice([0.2, 0.5, 1])}" for each in variable.states) + "}"
                options = [f"= {state}"] * 3 + [f"degrees {vector}", f"likelihood {vector}"]
                options += {"Level": [f"= {rng.uniform(0, 10):.2f}"] * 2, "Z": []}.get(
                    variable.kind, [f"is very {state}", f"is not {state}"]
                )
                if self.chance(0.35):
                    yield f"{variable.name}({', '.join(arguments)}) {rng.choice(options)}"
