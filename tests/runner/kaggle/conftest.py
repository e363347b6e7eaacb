import importlib.util
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def kaggle():
    """The module `env_run.py`."""
    spec = importlib.util.spec_from_file_location("env_run", Path(__file__).with_name("env_run.py"))
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module
