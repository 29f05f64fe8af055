include(CMakeFindDependencyMacro)
find_dependency(Arrow)
include(${CMAKE_CURRENT_LIST_DIR}/shoal-targets.cmake)
