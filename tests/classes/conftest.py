import importlib.util
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def zoo():
    spec = importlib.util.spec_from_file_location("zoo", Path(__file__).with_name("zoo.py"))
    sys.modules["zoo"] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
