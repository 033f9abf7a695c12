#!/bin/sh
# Installs the built library to a temporary prefix, then builds and runs the example against it.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cmake --install build --prefix "$scratch/prefix" --component Unspecified >/dev/null
cmake -S examples/library -B "$scratch/build" -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
cmake --build "$scratch/build"
"$scratch/build/house_prices" examples/ames.csv.gz "$scratch/model.tabmlp"
"$scratch/prefix/bin/tabmlp" show "$scratch/model.tabmlp" >/dev/null
