# Arrow's targets, made from the headers and libraries inside pyarrow, so that a process holds one Arrow.

find_package(Python REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${Python_EXECUTABLE} -c "import pyarrow; print(pyarrow.__path__[0], end='')"
  OUTPUT_VARIABLE pyarrow COMMAND_ERROR_IS_FATAL ANY)

function(import_from_pyarrow target library)
  # There are only versioned files, such as libarrow.so.2500.
  file(GLOB location ${pyarrow}/lib${library}.so.*)
  if(NOT location)
    message(FATAL_ERROR "${pyarrow} has no lib${library}. A wheel is built against the pyarrow that pip installs.")
  endif()
  add_library(${target} SHARED IMPORTED)
  set_target_properties(${target} PROPERTIES
    IMPORTED_LOCATION ${location} INTERFACE_INCLUDE_DIRECTORIES ${pyarrow}/include)
endfunction()

import_from_pyarrow(Arrow::arrow_shared arrow)
import_from_pyarrow(ArrowCompute::arrow_compute_shared arrow_compute)
import_from_pyarrow(Parquet::parquet_shared parquet)
