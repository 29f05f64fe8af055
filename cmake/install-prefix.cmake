# An installation under a prefix: the command, the library, its headers and CMake package, and the module.

include(CMakePackageConfigHelpers)

set_target_properties(shoal shoal_cli PROPERTIES INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
install(TARGETS shoal EXPORT shoal-targets)
install(TARGETS shoal_cli)
install(DIRECTORY include/shoal TYPE INCLUDE)
if(NOT TBB_FOUND)
  install(TARGETS tbb LIBRARY NAMELINK_SKIP)
endif()

set(cmake_package ${CMAKE_INSTALL_LIBDIR}/cmake/shoal)
write_basic_package_version_file(shoal-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT shoal-targets NAMESPACE shoal:: DESTINATION ${cmake_package})
install(FILES cmake/shoal-config.cmake ${PROJECT_BINARY_DIR}/shoal-config-version.cmake DESTINATION ${cmake_package})

if(SHOAL_PYTHON)
  set(python_package lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages/shoal)
  set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/../../../../${CMAKE_INSTALL_LIBDIR})
  install(TARGETS _native DESTINATION ${python_package})
  install(DIRECTORY python/shoal/ DESTINATION ${python_package} PATTERN __pycache__ EXCLUDE)
endif()
