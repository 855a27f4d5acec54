include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS variate variate_headers EXPORT variate)
if(VARIATE_BUILD_TOOLS)
  install(TARGETS variate_cli)
endif()

install(DIRECTORY include/variate TYPE INCLUDE)
install(DIRECTORY core ops distributions fit io DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/variate
        FILES_MATCHING PATTERN *.h)
# No extension needs the planner's or the back ends' headers.
install(FILES executor/executor.h executor/feed.h executor/function.h executor/place.h executor/profile.h
              executor/device_tensor.h executor/scope.h executor/communicator.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/variate/executor)
install(FILES LICENSE TYPE DOC)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/variate)
install(EXPORT variate NAMESPACE variate:: FILE variate-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/variate-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES cmake/variate-config.cmake cmake/c_libraries.cmake
              ${PROJECT_BINARY_DIR}/package/variate-config-version.cmake
        DESTINATION ${package_dir})

# Inside another project, the archive is that project's to define.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME variate-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  include(CPack)
endif()
