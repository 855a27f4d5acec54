include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(Iconv)
find_dependency(TBB)

include(${CMAKE_CURRENT_LIST_DIR}/c_libraries.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/variate-targets.cmake)
