"""Which fragment, variable and scale the editors show: the ones that the selection last pointed to."""

from fmebn.gui.session.document import Session
from fmebn.gui.session.things import Kind, fragment_named
from fmebn.ontology.scales import Scale
from fmebn.ontology.theory import Fragment, Resident

IN_A_FRAGMENT = (Kind.VARIABLE, Kind.INPUT, Kind.CONTEXT, Kind.ORDINARY, Kind.LINK)


class Focus:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._fragment = self._variable = self._scale = ""
        session.selected.connect(self._follow)

    def _follow(self) -> None:
        variables = self.session.snapshot.theory.variables
        for kind, name, within, _ in self.session.selection:
            if kind in IN_A_FRAGMENT or (kind is Kind.FRAGMENT and name):
                self._fragment = within or name
            if kind is Kind.VARIABLE and name in variables:
                self._variable, self._scale = name, variables[name].scale or self._scale
            if kind is Kind.SCALE:
                self._scale = name or self._scale

    @property
    def fragment(self) -> Fragment | None:
        theory = self.session.snapshot.theory
        return fragment_named(theory, self._fragment) or next(iter(theory.fragments), None)

    @property
    def variable(self) -> Resident | None:
        residents = self.fragment.residents if self.fragment else ()
        return next((each for each in residents if each.name == self._variable), next(iter(residents), None))

    @property
    def scale(self) -> Scale | None:
        theory = self.session.snapshot.theory
        return theory.scale_named.get(self._scale) or next(iter(theory.scales), None)
