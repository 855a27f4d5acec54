# Defines variate::csv and variate::zip. libcsv has no CMake package, and Debian's for libzip needs its tools too.
foreach(library csv zip)
  if(NOT TARGET variate::${library})
    find_path(${library}_INCLUDE_DIR ${library}.h REQUIRED)
    find_library(${library}_LIBRARY ${library} REQUIRED)
    add_library(variate::${library} UNKNOWN IMPORTED)
    set_target_properties(variate::${library} PROPERTIES IMPORTED_LOCATION ${${library}_LIBRARY}
                                                         INTERFACE_INCLUDE_DIRECTORIES ${${library}_INCLUDE_DIR})
  endif()
endforeach()
