#!/usr/bin/env bash
# ./setup.sh          installs what is missing, builds the library and build/variate, and runs an example
# ./setup.sh python   builds the Python package in build/python, for build/venv/bin/python
# ./setup.sh test     installs what the tests need too, builds everything, and runs them
set -euo pipefail
cd "$(dirname "$0")"
source tools/apt_install.sh

build_packages=(g++ cmake ninja-build libcli11-dev libeigen3-dev libfmt-dev liblbfgspp-dev libtbb-dev libxsimd-dev
                libzip-dev nlohmann-json3-dev robin-map-dev)
test_packages=(doctest-dev libboost-math-dev qemu-user)

configure_with_python() {
  apt_install "${build_packages[@]}" python3-dev python3-venv
  if ! cmp --silent tests/python/requirements.txt build/venv/requirements.txt; then
    python3 -m venv build/venv
    build/venv/bin/pip install --quiet --requirement tests/python/requirements.txt
    cp tests/python/requirements.txt build/venv
  fi
  cmake --preset release -DVARIATE_BUILD_PYTHON=ON -DPython_EXECUTABLE="$PWD/build/venv/bin/python"
}

case "$*" in
  "")
    apt_install "${build_packages[@]}"
    # A build folder that has the tests keeps them.
    [[ -f build/build.ninja ]] || cmake --preset release -DVARIATE_BUILD_TESTS=OFF
    cmake --build --preset release --target variate_cli
    set -x
    build/variate run examples/lifetimes.json --feeds examples/lifetimes.csv --feed loc=5.5 --feed scale=1
    ;;
  python)
    configure_with_python
    cmake --build --preset release --target variate_cli variate_python
    ;;
  test)
    apt_install "${test_packages[@]}"
    configure_with_python
    cmake --build --preset release --parallel "$(nproc)"
    ctest --preset release --parallel "$(nproc)"
    ;;
  *)
    echo "usage: $0 [python | test]" >&2
    exit 2
    ;;
esac
