#!/usr/bin/env bash
# build_stan.sh FOLDER: installs Stan's headers from conda-forge, and builds FOLDER/stan_models if it is stale.
set -euo pipefail
source=$(dirname "$0")/native/stan.cpp
[[ $1/stan_models -nt $source ]] && exit
if [[ ! -d $1/stan ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "There is no micromamba to install Stan Math with, so its cells are left out." >&2
    exit
  fi
  micromamba create --quiet --yes --no-deps --prefix "$1/stan" --channel conda-forge cmdstan=2.39.0
fi
stan=$1/stan/bin/cmdstan/stan
includes=()
for folder in "$stan"/{src,lib/stan_math{,/lib/{eigen_*,boost_*,sundials_*/include}}}; do
  includes+=(-isystem "$folder")
done
"${CXX:-g++}" -std=c++17 -O3 -march=native -DNDEBUG -D_REENTRANT -DTBB_INTERFACE_NEW -DSTAN_NO_RANGE_CHECKS \
  "${includes[@]}" "$source" -ltbb -o "$1/stan_models"
