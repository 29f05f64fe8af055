find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native native.cpp)
target_include_directories(_native PRIVATE ../src)
target_link_libraries(_native PRIVATE shoal fmt::fmt)

set(package lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages/shoal)
set_target_properties(_native PROPERTIES INSTALL_RPATH "$ORIGIN/../../../../${CMAKE_INSTALL_LIBDIR}")
install(TARGETS _native DESTINATION ${package})
install(DIRECTORY shoal/ DESTINATION ${package} PATTERN __pycache__ EXCLUDE)
