add_library(count_allocations MODULE count_allocations.cpp)
target_link_libraries(count_allocations PRIVATE ${CMAKE_DL_LIBS})

find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME python COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES ENVIRONMENT
                     "PYTHONPATH=${PROJECT_BINARY_DIR}/python;VARIATE_BUILD=${PROJECT_BINARY_DIR}")

add_test(NAME parity COMMAND Python::Interpreter -B -m parity --variate $<TARGET_FILE:variate_cli>
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(parity PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
