execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB_RECURSE module_sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_native ${module_sources})
target_include_directories(_native PRIVATE ../src)
target_link_libraries(_native PRIVATE shoal fmt::fmt)
