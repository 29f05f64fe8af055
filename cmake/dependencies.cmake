# The libraries other than Arrow: the system's copy of each, or else a pinned release.

include(FetchContent)

# Unpacks a release into ${name}_SOURCE_DIR. With no such SOURCE_SUBDIR, none of it joins the build yet.
macro(fetch name archive sha256)
  message(STATUS "Found no ${name}, so fetching ${archive}")
  FetchContent_Declare(${name} URL https://github.com/${archive} URL_HASH SHA256=${sha256} SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${name})
endmacro()

# Builds only what Shoal links of a fetched project, and installs none of it.
function(add_fetched name)
  cmake_parse_arguments(link SHARED "" "" ${ARGN})
  set(BUILD_SHARED_LIBS ${link_SHARED})
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  # Our variables decide its options and its cached settings.
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)
  add_subdirectory(${${name}_SOURCE_DIR} ${${name}_BINARY_DIR} EXCLUDE_FROM_ALL SYSTEM)
endfunction()

find_package(TBB 2021.8 CONFIG QUIET)
if(NOT TBB_FOUND)
  fetch(tbb uxlfoundation/oneTBB/archive/refs/tags/v2023.1.0.tar.gz
    191288b52e1e6b17198000b64d77d194bb65e791be46ebc606e9b091781e2070)
  set(TBB_TEST OFF)
  set(TBB_STRICT OFF)
  set(TBBMALLOC_BUILD OFF)
  add_fetched(tbb SHARED)  # its makers do not support static linking
endif()

find_package(hwy 1.0.3 CONFIG QUIET)
if(NOT hwy_FOUND)
  fetch(hwy google/highway/archive/refs/tags/1.3.0.tar.gz
    07b3c1ba2c1096878a85a31a5b9b3757427af963b1141ca904db2f9f4afe0bc2)
  set(HWY_ENABLE_TESTS OFF)
  set(HWY_ENABLE_EXAMPLES OFF)
  add_fetched(hwy)
  add_library(hwy::hwy ALIAS hwy)
  add_library(hwy::hwy_contrib ALIAS hwy_contrib)
elseif(hwy_VERSION VERSION_LESS 1.1 AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Highway 1.0.3 has no vectors for plain SSE2.
  set_property(TARGET hwy::hwy APPEND PROPERTY INTERFACE_COMPILE_OPTIONS -mssse3)
endif()

find_package(fmt 9.1 CONFIG QUIET)
if(NOT fmt_FOUND)
  fetch(fmt fmtlib/fmt/archive/12.2.0.tar.gz
    8b852bb5aa6e7d8564f9e81394055395dd1d1936d38dfd3a17792a02bebd7af0)
  add_fetched(fmt)
endif()

find_package(CLI11 2.1 CONFIG QUIET)
if(NOT CLI11_FOUND)
  fetch(cli11 CLIUtils/CLI11/archive/v2.7.2.tar.gz
    46eef3101da70852ec7af026e09d485ccee81813331c8c6052d39344443b83da)
  add_fetched(cli11)
endif()

find_path(XXHASH_INCLUDE_DIR xxhash.h)
if(NOT XXHASH_INCLUDE_DIR)
  fetch(xxhash Cyan4973/xxHash/archive/v0.8.3.tar.gz
    aae608dfe8213dfd05d909a57718ef82f30722c392344583d3f39050c7f29a80)
  set(XXHASH_INCLUDE_DIR ${xxhash_SOURCE_DIR})
endif()
