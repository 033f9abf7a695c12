"""Regressor and Classifier on a Dask cluster. `pip install 'tabmlp[dask]'` adds what they need."""

from tabmlp.dask._estimators import DaskClassifier, DaskRegressor

__all__ = ["DaskClassifier", "DaskRegressor"]
