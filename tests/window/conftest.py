import pytest
from driver import Window


@pytest.fixture
def window(empty_file):
    return Window()


@pytest.fixture(autouse=True)
def _settled(window):
    yield
    window.wait()
