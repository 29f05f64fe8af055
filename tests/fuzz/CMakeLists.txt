# libFuzzer targets, under AddressSanitizer and UBSan. They need Clang; see README.md beside this file.
cmake_minimum_required(VERSION 3.25)
project(shoal_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)

find_package(shoal REQUIRED)
find_package(fmt REQUIRED)

# The sources under test are compiled again, and take the place of their copies in the library.
function(add_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${root}/src/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${name} ${name}.cpp ${sources})
  target_include_directories(${name} PRIVATE ${root}/src)
  target_compile_options(${name} PRIVATE -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer,address,undefined)
  target_link_libraries(${name} PRIVATE shoal::shoal fmt::fmt)
endfunction()

add_fuzzer(pipeline lang/*.cpp expr/*.cpp)
add_fuzzer(delimited io/csv/*.cpp io/scan.cpp io/source.cpp io/text.cpp)
