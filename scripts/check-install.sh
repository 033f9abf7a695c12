#!/bin/sh
# Installs the package in a new environment outside the checkout, beside the oldest scikit-learn
# that it allows, and uses it there from Python and from the command.
# Usage: scripts/check-install.sh WHEEL|SDIST|git+file://CHECKOUT
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
oldest=$(sed -n 's/.*"scikit-learn>=\([0-9.]*\)".*/\1/p' "$root/pyproject.toml")
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT

python3 -m venv "$place/venv"
"$place/venv/bin/pip" install --quiet --no-compile "$1" "scikit-learn==$oldest" pytest
cp "$root/examples/ames.csv.gz" "$root/tests/python/test_estimator_checks.py" "$place"
cd "$place"

venv/bin/tabmlp train ames.csv.gz --target Sale_Price --preset fast --quiet
venv/bin/tabmlp predict model.tabmlp ames.csv.gz --output command.csv --quiet
venv/bin/python - <<'PYTHON'
import numpy, pyarrow.csv, tabmlp

houses = pyarrow.csv.read_csv("ames.csv.gz")
model = tabmlp.Regressor(preset="fast", target="Sale_Price").fit(houses)
assert model.validation_scores_["r2"] > 0.85, model.validation_scores_
command = pyarrow.csv.read_csv("command.csv")["Sale_Price"]
numpy.testing.assert_allclose(model.predict(houses), command, rtol=1e-6)
PYTHON
venv/bin/pytest --quiet test_estimator_checks.py
