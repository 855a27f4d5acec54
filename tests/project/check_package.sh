#!/usr/bin/env bash
# check_package.sh CMAKE BUILD_FOLDER OPTION... : installs the build, moves it, and builds consumer/ against it.
set -euo pipefail

cmake=$1
build=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$cmake" --install "$build" --prefix "$scratch/installed" >/dev/null
mv "$scratch/installed" "$scratch/moved"
"$cmake" -S "$(dirname "$0")/consumer" -B "$scratch/build" -DCMAKE_PREFIX_PATH="$scratch/moved" "$@"
"$cmake" --build "$scratch/build"
"$scratch/build/consumer"
