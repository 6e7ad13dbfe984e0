"""Asking a knowledge base."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import overload

from fmebn.errors import ModelError, QueryError, TooLarge
from fmebn.knowledge_base.core import Core
from fmebn.ontology.checks import check_statements
from fmebn.ontology.names import Atom
from fmebn.ontology.statements import Finding
from fmebn.ontology.text.findings import parse_atom, parse_statements
from fmebn.reasoner.answers import Answer, Answers, event_probability
from fmebn.reasoner.grounding.ssfbn import SSFBN
from fmebn.reasoner.max_min import Conclusion, conclude


class Querying(Core):
    @overload
    def query(self, atom: str | Atom, /, *, exact: bool = False, seed: int = 0) -> Answer: ...
    @overload
    def query(self, atoms: list[str] | list[Atom], /, *, exact: bool = False, seed: int = 0) -> Answers: ...
    @overload
    def query(
        self, first: str | Atom, second: str | Atom, /, *more: str | Atom, exact: bool = False, seed: int = 0
    ) -> Answers: ...

    def query(self, *atoms: str | Atom | Iterable[str | Atom], exact: bool = False, seed: int = 0) -> Answer | Answers:
        """Return the posterior of one atom, or for several (or a list) a mapping of them, from one network.

        Past the memory budget the answer is sampled, with this seed, and says so; with `exact`, it raises `TooLarge`.
        Raises `QueryError` for an unknown name, and `ImpossibleFindings` if the findings that it reaches clash.
        """
        flat = [each for given in atoms for each in ([given] if isinstance(given, str | Atom) else given)]
        answers = Answers(self.ground(*flat), exact=exact, seed=seed)
        return next(iter(answers.values())) if len(atoms) == 1 and isinstance(atoms[0], str | Atom) else answers

    def ground(self, *atoms: str | Atom) -> SSFBN:
        """Return the smallest network that answers these atoms, without propagating it."""
        with self._lock:
            network = self.model.grounder.ground(self.facts, [self.atom(each) for each in atoms])
            self._check_unreached(network)
            return network

    def atom(self, text: str | Atom) -> Atom:
        """Parse an atom such as `Threat(aurora, 1)`."""
        try:
            return parse_atom(str(text), self.theory)
        except ModelError as error:
            raise QueryError(error.problems) from None

    def probability(self, *events: str, given: str | Sequence[str] = (), tnorm: str = "product") -> float:
        """Return the probability that fuzzy events all hold, given others. Events are written like findings.

        Only under the product do an event and its complement have probabilities that add up to 1.
        """
        wanted, conditions = self._events(events), self._events([given] if isinstance(given, str) else given)
        if not wanted:
            raise QueryError("name at least one event")
        network = self.ground(*(each.atom for each in (*wanted, *conditions)))
        divisor = event_probability(network, conditions, tnorm) if conditions else 1.0
        if not divisor:
            raise QueryError("the events after 'given' have probability 0")
        return event_probability(network, [*wanted, *conditions], tnorm) / divisor

    def max_min(self, atom: str | Atom) -> Conclusion:
        """Fire a variable's rules on the memberships of its parents' findings, as a classical fuzzy system would."""
        with self._lock:
            return conclude(self.model.grounder, self.facts, self.atom(atom))

    def _events(self, texts: Sequence[str]) -> list[Finding]:
        statements = [each for text in texts for each in parse_statements(text, self.theory)]
        events = [each for each in statements if isinstance(each, Finding)]
        if len(events) < len(statements):
            raise QueryError("an event is about a variable, as in 'Speed(aurora, 1) is fast'")
        if problems := check_statements(self.theory, events):
            raise QueryError(problems)
        return events

    def _check_unreached(self, network: SSFBN) -> None:
        """Refuse impossible findings that the query does not need, where looking costs nothing like the store.

        Those are the findings assumed for this query, and those on variables with no arguments.
        """
        grounder = self.model.grounder
        watched = [*self._assumed, *grounder.plain_atoms]
        if unreached := [atom for atom in watched if network.numbers.get(atom, len(network)) >= len(network.families)]:
            with suppress(TooLarge, ModelError):  # Trouble in a part that the query does not need is for `check`.
                if doubtful := grounder.doubtful(self.facts, unreached):
                    grounder.ground(self.facts, (), doubtful).marginals(())
