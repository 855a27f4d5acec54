#!/usr/bin/env bash
# ./setup.sh        installs what is missing, builds the library and build/variate, and runs an example
# ./setup.sh test   installs what the tests need too, builds everything, and runs them
set -euo pipefail
cd "$(dirname "$0")"
source tools/apt_install.sh

build_packages=(g++ cmake ninja-build libcli11-dev libeigen3-dev libfmt-dev liblbfgspp-dev libtbb-dev libxsimd-dev
                libzip-dev nlohmann-json3-dev robin-map-dev)
test_packages=(doctest-dev libboost-math-dev python3 qemu-user)

case "$*" in
  "")
    apt_install "${build_packages[@]}"
    # A build folder that has the tests keeps them.
    [[ -f build/build.ninja ]] || cmake --preset release -DVARIATE_BUILD_TESTS=OFF
    cmake --build --preset release --target variate_cli
    set -x
    build/variate run examples/lifetimes.json --feeds examples/lifetimes.csv --feed loc=5.5 --feed scale=1
    ;;
  test)
    apt_install "${build_packages[@]}" "${test_packages[@]}"
    cmake --preset release
    cmake --build --preset release --parallel "$(nproc)"
    ctest --preset release --parallel "$(nproc)"
    ;;
  *)
    echo "usage: $0 [test]" >&2
    exit 2
    ;;
esac
