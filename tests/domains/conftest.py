import pytest

from tickwork.core.errors import BadInput
from tickwork.core.state import digest


@pytest.fixture(scope="session")
def reopened():
    """Saves a domain and gives it back as a new object."""

    def reopen(domain):
        copy = type(domain)()
        copy.restore(domain.snapshot())
        assert digest(copy.snapshot()) == digest(domain.snapshot())
        return copy

    return reopen


@pytest.fixture(scope="session")
def refused():
    """Makes a call that must fail for the given cause and change nothing, and returns the error."""

    def attempt(domain, call, cause):
        before = digest(domain.snapshot())
        with pytest.raises(BadInput, match=cause) as caught:
            call(domain)
        assert digest(domain.snapshot()) == before
        return caught.value

    return attempt
