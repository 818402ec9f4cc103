"""Starts the recorder in each Python process of a recorded command, and then any `sitecustomize` that it hides."""

import importlib.machinery
import importlib.util
import os
import sys

if sys.version_info >= (3, 9) and "PRECEDENT_RECORD" in os.environ:  # noqa: UP036
    import precedent_loader

    precedent_loader.install(os.environ["PRECEDENT_RECORD"])

others = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
if hidden and hidden.loader:
    sys.modules["sitecustomize"] = importlib.util.module_from_spec(hidden)
    hidden.loader.exec_module(sys.modules["sitecustomize"])
