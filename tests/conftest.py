import gc

import pytest


@pytest.fixture(scope="module", autouse=True)
def spare_the_garbage_collector():
    """Set aside what outlives a test file, such as the libraries and their compiled kernels.

    Otherwise each full collection searches all of that again, which takes about half a second.
    """
    gc.collect()
    gc.freeze()
