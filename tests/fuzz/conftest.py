import pytest

from tests.fuzz.samples import open_sample


@pytest.fixture(scope="session")
def compiled():
    """Compile before forking, so that no child is taken for hung while it does."""
    for name in ("basement", "culture", "lab", "market", "outpost", "whodunit", "wolf-sheep"):
        open_sample(name).step()
