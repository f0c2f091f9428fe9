import engines
import pytest


@pytest.fixture(scope="session", params=engines.DIALECTS)
def database(request):
    """Each database in turn."""
    with engines.database(request.param) as running:
        running.dialect = request.param
        yield running
