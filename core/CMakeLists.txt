tilewave_add_layer(core
  LIBRARIES Boost::headers PkgConfig::StarPU PkgConfig::Hwloc MPI::MPI_CXX Threads::Threads)
set_source_files_properties(runtime/engine.cpp PROPERTIES
  COMPILE_DEFINITIONS TILEWAVE_VERSION="${PROJECT_VERSION}")

if(TILEWAVE_HAS_CUDA)
  target_link_libraries(tilewave_core PRIVATE CUDA::cudart)
endif()
