"""Lithology and rock properties between wells, from post-stack seismic."""

__version__ = "0.2.0"

from importlib import import_module
from typing import Any

# Each name is imported on first use, which keeps `import seislith` quick.
_HOMES = {
    "CoGameReg": "learn.cogamereg",
    "Fit": "workflow.methods",
    "InputError": "messages",
    "Method": "workflow.methods",
    "Project": "workflow.project",
    "compile_model": "learn.compile",
    "compute_attributes": "seismic.attributes",
    "load_model": "workflow.saved",
    "load_project": "workflow.project",
    "make_survey": "seismic.geometry",
    "read_las": "io.las",
    "read_segy": "io.segy",
    "write_segy": "io.segy_writer",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'seislith' has no attribute {name!r}")
    return getattr(import_module(f"seislith.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
