tilewave_add_layer(core
  SOURCES
    geometry.cpp object_list.cpp pixel.cpp raster.cpp run_components.cpp scratch.cpp
    temporary_path.cpp view.cpp
    runtime/byte_interface.cpp runtime/datum.cpp runtime/engine.cpp runtime/ranks.cpp
    runtime/spill.cpp runtime/task_queue.cpp
  LIBRARIES PkgConfig::StarPU MPI::MPI_CXX Threads::Threads)
set_source_files_properties(runtime/engine.cpp PROPERTIES
  COMPILE_DEFINITIONS TILEWAVE_VERSION="${PROJECT_VERSION}")
