# Makes the target tilewave_arrow, of Apache Arrow with Parquet. Debian has no package of it. Sets
# TILEWAVE_OWN_ARROW to the libraries of tools/dev if those are taken, which an installation must
# bring along.
add_library(tilewave_arrow INTERFACE IMPORTED)
find_path(arrow_headers parquet/file_writer.h NO_CACHE)
if(arrow_headers)
  find_library(arrow_library arrow REQUIRED NO_CACHE)
  find_library(parquet_library parquet REQUIRED NO_CACHE)
  target_link_libraries(tilewave_arrow INTERFACE ${parquet_library} ${arrow_library})
else()
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/tools/dev arrow
    OUTPUT_VARIABLE arrow_wheel OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(arrow_headers ${arrow_wheel}/include)
  file(GLOB TILEWAVE_OWN_ARROW ${arrow_wheel}/libparquet.so.* ${arrow_wheel}/libarrow.so.*)
  target_link_libraries(tilewave_arrow INTERFACE ${TILEWAVE_OWN_ARROW})
endif()
target_include_directories(tilewave_arrow INTERFACE ${arrow_headers})
