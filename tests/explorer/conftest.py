import pytest

import vadviz


@pytest.fixture
def explorer(fashion):
    explorer = vadviz.explore(fashion)
    yield explorer
    explorer.close()
