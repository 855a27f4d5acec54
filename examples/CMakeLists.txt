file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE variate::variate)
  # The library does the heavy work, so these are built for a quick compile.
  target_compile_options(${name} PRIVATE -O0)
endforeach()
