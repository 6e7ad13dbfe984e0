import json

import pytest


@pytest.fixture(scope="session")
def reference(shared):
    """Values computed independently of fmebn, by the number of their paper."""
    return {name[:3]: values for name, values in json.loads((shared / "reference.json").read_text()).items()}
