# A toolchain for AArch64 on another Debian machine. `./setup.sh test-arm` unpacks the libraries where this looks.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

set(unpacked ${CMAKE_BINARY_DIR}/libraries)
set(CMAKE_PREFIX_PATH ${unpacked}/usr)
set(library_path ${unpacked}/usr/lib/aarch64-linux-gnu:${unpacked}/lib/aarch64-linux-gnu)
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-rpath-link,${library_path})
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=${library_path}
    -E GCONV_PATH=${unpacked}/usr/lib/aarch64-linux-gnu/gconv)
