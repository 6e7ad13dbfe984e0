"""The version of what fmebn writes: text, Fuzzy PR-OWL, stores and their backups."""

from fmebn.errors import Location, ModelError

FORMAT_VERSION = 1


def require_readable(version: str, at: Location) -> None:
    if not version.isdecimal() or int(version) > FORMAT_VERSION:
        raise ModelError(
            f"this has format version {version}; this fmebn reads up to {FORMAT_VERSION}, so upgrade it", at
        )
