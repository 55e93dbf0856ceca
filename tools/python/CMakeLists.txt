# The package, put together in python/tilewave/ of the build. A wheel also has the rest of an
# installation, in its native/.
if(TILEWAVE_PYTHON)
  set(Python_EXECUTABLE ${TILEWAVE_PYTHON})
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/tilewave)
file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${bindings})
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(_core PRIVATE tilewave_cli)
tilewave_set_warnings(_core)

file(GLOB sources CONFIGURE_DEPENDS tilewave/*.py tilewave/*.pyi tilewave/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
add_custom_command(OUTPUT ${package}/operations.pyi
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python:$ENV{PYTHONPATH}
    ${Python_EXECUTABLE} -BP ${CMAKE_CURRENT_SOURCE_DIR}/write_stubs.py ${package}/operations.pyi
  DEPENDS _core write_stubs.py ${sources})
add_custom_target(tilewave_python ALL DEPENDS ${package}/operations.pyi)

if(SKBUILD)
  set_property(TARGET _core APPEND PROPERTY INSTALL_RPATH $ORIGIN/native/lib)
  set(in_wheel DESTINATION ${SKBUILD_PLATLIB_DIR}/tilewave)
  install(TARGETS _core ${in_wheel})
  install(FILES ${package}/operations.pyi ${in_wheel})
  # As in the checkout, where the training finds the weights that it starts from.
  install(DIRECTORY ../train DESTINATION tools FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)
  file(GLOB weights ${PROJECT_SOURCE_DIR}/codelets/network/*.safetensors)
  install(FILES ${weights} DESTINATION codelets/network)
endif()
