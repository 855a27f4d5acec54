# Checks on the project as a whole: its layers, its kernels, its package and its manual.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.sh ${VARIATE_LAYERS}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# NVRTC has no standard library, so the headers that hold an `eval` must do without.
add_test(NAME freestanding_headers
         COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -nostdinc -fsyntax-only -I${PROJECT_BINARY_DIR}/include
                 -include variate/ops/lanewise.h -include variate/ops/draw_ops.h -x c++ /dev/null)

if(VARIATE_INSTALL)
  add_test(NAME installed_package
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_package.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR}
                   -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                   "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}")
endif()

# Sanitizers add symbols of their own, and do not run under an emulator.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  foreach(isa IN LISTS VARIATE_INSTRUCTION_SETS)
    add_test(NAME kernel_symbols_${isa}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.sh ${isa} $<TARGET_OBJECTS:variate_${isa}>
             COMMAND_EXPAND_LISTS)
  endforeach()
  if(VARIATE_BUILD_TOOLS AND "sse2" IN_LIST VARIATE_INSTRUCTION_SETS)
    add_test(NAME oldest_x86_64
             COMMAND qemu-x86_64 -cpu qemu64 $<TARGET_FILE:variate_cli> run lifetimes.json --feeds lifetimes.csv
                     --feed loc=5.5 --feed scale=1
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/examples)
    set_tests_properties(oldest_x86_64 PROPERTIES PASS_REGULAR_EXPRESSION
                         "-1172\\.747011410.*28\\.9397213045.*29\\.4111618357")
  endif()
endif()

if(VARIATE_BUILD_TOOLS)
  file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/README.md
       ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/examples/*.md)
  list(TRANSFORM pages PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE page_paths)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/manual.py)
  add_custom_command(OUTPUT manual.cpp DEPENDS ${script} ${page_paths} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                     COMMAND Python3::Interpreter ${script} extract ${CMAKE_CURRENT_BINARY_DIR}/manual.cpp ${pages})
  add_executable(manual ${CMAKE_CURRENT_BINARY_DIR}/manual.cpp)
  target_link_libraries(manual PRIVATE variate Eigen3::Eigen)
  # A snippet often ends with a value for the reader to look at.
  target_compile_options(manual PRIVATE -O0 -Wno-unused)
  add_test(NAME manual COMMAND Python3::Interpreter ${script} run $<TARGET_FILE:manual> ${PROJECT_BINARY_DIR} ${pages}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()
