"""Multilayer perceptrons for tables, with scikit-learn's interface and a C++ core."""

from importlib import import_module
from typing import TYPE_CHECKING

from tabmlp._core import Error, Progress, UsageError
from tabmlp._core import version as __version__
from tabmlp._monitor import TabmlpWarning

__all__ = [
    "Classifier",
    "Error",
    "Forecaster",
    "MLPClassifier",
    "MLPRegressor",
    "Perceptron",
    "Progress",
    "Regressor",
    "TabmlpWarning",
    "UsageError",
    "__version__",
    "load",
]

if TYPE_CHECKING:
    from tabmlp._estimators import Classifier, Regressor, load
    from tabmlp._forecaster import Forecaster
    from tabmlp._mlp import MLPClassifier, MLPRegressor
    from tabmlp._perceptron import Perceptron
else:
    _HOMES = {
        "Classifier": "_estimators",
        "Regressor": "_estimators",
        "load": "_estimators",
        "Forecaster": "_forecaster",
        "MLPClassifier": "_mlp",
        "MLPRegressor": "_mlp",
        "Perceptron": "_perceptron",
    }

    # Importing scikit-learn takes longer than most runs of the command, which does not need it.
    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'tabmlp' has no attribute {name!r}")
        return getattr(import_module(f"tabmlp.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
