#!/usr/bin/env bash
# ./setup.sh          installs what is missing, builds the library and build/variate, and runs an example
# ./setup.sh mpi      builds build/variate with --shard, for mpirun
# ./setup.sh python   builds the Python package in build/python, for build/venv/bin/python
# ./setup.sh test     installs what the tests need too, builds everything, and runs them
# ./setup.sh test-gpu runs them on an NVIDIA GPU; see docs/gpu.md
set -euo pipefail
cd "$(dirname "$0")"
source tools/apt_install.sh

build_packages=(g++ cmake ninja-build libcli11-dev libcsv-dev libeigen3-dev libfmt-dev liblbfgspp-dev libtbb-dev
                libxsimd-dev libzip-dev nlohmann-json3-dev robin-map-dev)
mpi_packages=(libopenmpi-dev openmpi-bin)
test_packages=(doctest-dev libboost-context-dev libboost-math-dev qemu-user "${mpi_packages[@]}")

configure_with_python() {
  apt_install "${build_packages[@]}" python3-dev python3-venv
  if ! cmp --silent tests/python/requirements.txt build/venv/requirements.txt; then
    python3 -m venv build/venv
    build/venv/bin/pip install --quiet --requirement tests/python/requirements.txt
    cp tests/python/requirements.txt build/venv
  fi
  cmake --preset release -DVARIATE_BUILD_PYTHON=ON -DPython_EXECUTABLE="$PWD/build/venv/bin/python" "$@"
}

# Puts NVIDIA's library $1 in build/$1, from the Python package $2.
fetch_unless_installed() {
  [[ -d build/$1 || $(/sbin/ldconfig -p) == *lib$1.so.1[23]* ]] ||
    python3 -m pip install --quiet --no-deps --target "build/$1" "$2"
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
  mpi)
    apt_install "${build_packages[@]}" "${mpi_packages[@]}"
    [[ -f build/build.ninja ]] || cmake --preset release -DVARIATE_BUILD_TESTS=OFF
    cmake -B build -DVARIATE_WITH_MPI=ON
    cmake --build --preset release --target variate_cli
    ;;
  python)
    configure_with_python
    cmake --build --preset release --target variate_cli variate_python
    ;;
  test | test-gpu)
    apt_install "${test_packages[@]}" python3-pip
    fetch_unless_installed nvrtc nvidia-cuda-nvrtc==13.0.88
    configure_with_python -DVARIATE_WITH_MPI=ON
    cmake --build --preset release --parallel "$(nproc)"
    if [[ $1 == test-gpu ]]; then
      export VARIATE_TEST_DEVICE=cuda VARIATE_CUDA_CACHE=$PWD/build/cuda-cache
      fetch_unless_installed cublas nvidia-cublas==13.1.0.3
      for library in nvrtc cublas; do
        export LD_LIBRARY_PATH=$PWD/build/$library/nvidia/cu13/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
      done
      ctest --preset release --parallel "$(nproc)" --timeout 86400
    else
      ctest --preset release --parallel "$(nproc)"
    fi
    ;;
  *)
    echo "usage: $0 [mpi | python | test | test-gpu]" >&2
    exit 2
    ;;
esac
