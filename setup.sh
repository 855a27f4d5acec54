#!/usr/bin/env bash
# Each form first installs the Debian packages that it lacks.
# ./setup.sh                 builds the library and build/variate, and runs an example
# ./setup.sh mpi             builds build/variate with --shard, for mpirun
# ./setup.sh python          builds the Python package in build/python, where build/venv/bin/python finds it
# ./setup.sh test            builds everything, and runs the tests
# ./setup.sh test-gpu        runs them on an NVIDIA GPU; see docs/gpu.md
# ./setup.sh test-sanitizers runs those in C++ under the address, undefined-behaviour and thread sanitizers
# ./setup.sh test-arm        builds the library for AArch64, and runs its tests under qemu
set -euo pipefail
cd "$(dirname "$0")"
source tools/apt_install.sh

libraries=(libcsv-dev libfmt-dev libtbb-dev libxsimd-dev libzip-dev)
build_packages=(g++ cmake ninja-build libcli11-dev libeigen3-dev liblbfgspp-dev nlohmann-json3-dev robin-map-dev
                "${libraries[@]}")
mpi_packages=(libopenmpi-dev openmpi-bin)
python_packages=(python3-dev python3-venv)
test_packages=(doctest-dev libboost-context-dev libboost-math-dev python3 qemu-user)

# A build folder that has the tests keeps them.
configure() {
  [[ -f build/build.ninja ]] || set -- -DVARIATE_BUILD_TESTS=OFF "$@"
  cmake -B build -G Ninja "$@"
}

configure_with_python() {
  if ! cmp --silent tests/python/requirements.txt build/venv/requirements.txt; then
    python3 -m venv build/venv
    build/venv/bin/pip install --quiet --requirement tests/python/requirements.txt
    cp tests/python/requirements.txt build/venv
  fi
  echo "$PWD/build/python" > "$(build/venv/bin/python -c 'import site; print(site.getsitepackages()[0])')/variate.pth"
  configure -DVARIATE_BUILD_PYTHON=ON -DPython_EXECUTABLE="$PWD/build/venv/bin/python" "$@"
}

# build_and_test PRESET [CTEST_OPTION...]
build_and_test() {
  cmake --preset "$1"
  cmake --build --preset "$1" --parallel "$(nproc)"
  ctest --parallel "$(nproc)" --preset "$@"
}

# Puts NVIDIA's library $1 in build/$1, from the Python package $2.
fetch_unless_installed() {
  [[ -d build/$1 || $(/sbin/ldconfig -p) == *lib$1.so.1[23]* ]] ||
    build/venv/bin/pip install --quiet --no-deps --target "build/$1" "$2"
}

# Unpacks arm64 packages, and all that they need but the C and C++ libraries, without touching the system's.
unpack_for_arm() (
  local downloads
  downloads=$(mktemp -d)
  trap 'rm -rf "$downloads"' EXIT
  chmod go+rx "$downloads"
  mkdir -p "$downloads"/{lists,archives}/partial build-arm
  local apt=(apt-get --quiet --yes -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=true
             -o Dir::State="$downloads" -o Dir::State::status=/dev/null -o Dir::Cache="$downloads")
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends "$@"
  # The cross compiler's C library lacks the modules of iconv.
  dpkg --fsys-tarfile "$downloads"/archives/libc6_*.deb | tar -x -C "$downloads" --one-top-level=unpacked --wildcards '*/gconv/*'
  rm -f "$downloads"/archives/{libc6,libc-dev,libgcc,libstdc++,linux-libc}*.deb
  for package in "$downloads"/archives/*.deb; do dpkg --extract "$package" "$downloads/unpacked"; done
  mv "$downloads/unpacked" build-arm/libraries
)

case "$*" in
  "")
    apt_install "${build_packages[@]}"
    configure
    cmake --build --preset release --target variate_cli
    set -x
    build/variate run examples/lifetimes.json --feeds examples/lifetimes.csv --feed loc=5.5 --feed scale=1
    ;;
  mpi)
    apt_install "${build_packages[@]}" "${mpi_packages[@]}"
    configure -DVARIATE_WITH_MPI=ON
    cmake --build --preset release --target variate_cli
    ;;
  python)
    apt_install "${build_packages[@]}" "${python_packages[@]}"
    configure_with_python
    cmake --build --preset release --target variate_cli variate_python
    ;;
  test | test-gpu)
    apt_install "${build_packages[@]}" "${mpi_packages[@]}" "${python_packages[@]}" "${test_packages[@]}"
    configure_with_python -DVARIATE_WITH_MPI=ON
    fetch_unless_installed nvrtc nvidia-cuda-nvrtc==13.0.88
    if [[ $1 == test-gpu ]]; then
      export VARIATE_TEST_DEVICE=cuda VARIATE_CUDA_CACHE=$PWD/build/cuda-cache
      fetch_unless_installed cublas nvidia-cublas==13.1.0.3
      for library in nvrtc cublas; do
        export LD_LIBRARY_PATH=$PWD/build/$library/nvidia/cu13/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
      done
      build_and_test release --timeout 86400
    else
      build_and_test release
    fi
    ;;
  test-sanitizers)
    apt_install "${build_packages[@]}" "${test_packages[@]}" clang libclang-rt-dev llvm
    build_and_test asan
    build_and_test tsan
    ;;
  test-arm)
    apt_install "${build_packages[@]}" "${test_packages[@]}" g++-aarch64-linux-gnu
    [[ -d build-arm/libraries ]] || unpack_for_arm "${libraries[@]}"
    build_and_test arm
    ;;
  *)
    echo "usage: $0 [mpi | python | test | test-gpu | test-sanitizers | test-arm]" >&2
    exit 2
    ;;
esac
