"""Whether the parts of a model fit together. Each check reports every problem that it finds."""

from fmebn.ontology.checks.declarations import check_theory
from fmebn.ontology.checks.statements import check_statements

__all__ = ["check_statements", "check_theory"]
