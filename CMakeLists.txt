cmake_minimum_required(VERSION 3.25)
project(shoal VERSION 0.1.0 LANGUAGES CXX)

option(SHOAL_PYTHON "Build the Python module" ON)
option(SHOAL_TESTS "Build the C++ tests" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
include(GNUInstallDirs)

# scikit-build-core sets SKBUILD when pip builds a wheel.
if(SKBUILD)
  include(cmake/pyarrow.cmake)
else()
  find_package(Arrow REQUIRED)
  find_package(ArrowCompute REQUIRED)
  find_package(Parquet REQUIRED)
endif()
include(cmake/dependencies.cmake)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS src/*.cpp)
add_library(shoal SHARED ${engine_sources})
add_library(shoal::shoal ALIAS shoal)
# These folders plan work and touch no row, so optimising them would only slow the build.
file(GLOB planning_sources src/api/*.cpp src/plan/*.cpp src/stages/*.cpp)
list(FILTER planning_sources EXCLUDE REGEX packing.cpp)
set_source_files_properties(${planning_sources} PROPERTIES COMPILE_OPTIONS -O1)
target_include_directories(shoal
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
target_include_directories(shoal SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_features(shoal PUBLIC cxx_std_20)
target_compile_definitions(shoal PRIVATE SHOAL_VERSION="${PROJECT_VERSION}")
# Fused multiply-adds would make the bits depend on the processor. Values are moved as integers of their width.
target_compile_options(shoal PRIVATE
  -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-strict-aliasing -fno-semantic-interposition)
target_link_options(shoal PRIVATE -Wl,-Bsymbolic-functions)
target_link_libraries(shoal
  PUBLIC Arrow::arrow_shared
  PRIVATE ArrowCompute::arrow_compute_shared Parquet::parquet_shared TBB::tbb hwy::hwy hwy::hwy_contrib fmt::fmt)
if(SKBUILD)
  # A wheel is built once, with no compiler cache. Parsing these takes a second for each file.
  target_precompile_headers(shoal PRIVATE
    <algorithm> <functional> <map> <mutex> <ranges> <arrow/array/array_base.h> <arrow/table.h> <fmt/ranges.h>)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(shoal_cli ${cli_sources})
set_target_properties(shoal_cli PROPERTIES OUTPUT_NAME shoal)
target_link_libraries(shoal_cli PRIVATE shoal CLI11::CLI11 fmt::fmt)

# For bench/front_ends.py.
add_executable(time_query EXCLUDE_FROM_ALL bench/time_query.cpp)
target_link_libraries(time_query PRIVATE shoal)

if(SHOAL_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  add_subdirectory(python)
endif()

if(SKBUILD)
  include(cmake/install-wheel.cmake)
else()
  include(cmake/install-prefix.cmake)
endif()

if(SHOAL_TESTS)
  find_package(GTest REQUIRED)
  file(GLOB test_sources CONFIGURE_DEPENDS tests/cpp/*.cpp)
  add_executable(shoal_tests ${test_sources})
  target_include_directories(shoal_tests PRIVATE src)
  target_compile_options(shoal_tests PRIVATE -O0)
  target_link_libraries(shoal_tests PRIVATE shoal Parquet::parquet_shared fmt::fmt GTest::gtest_main GTest::gmock)
endif()
