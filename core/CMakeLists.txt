tilewave_add_layer(core
  SOURCES
    affine.cpp array.cpp geometry.cpp image_info.cpp leftovers.cpp object_list.cpp pixel.cpp
    polygons.cpp processor.cpp raster.cpp resource.cpp run_components.cpp scratch.cpp
    temporary_path.cpp view.cpp
    runtime/bus_calibration.cpp runtime/byte_interface.cpp runtime/codelet.cpp runtime/datum.cpp
    runtime/engine.cpp runtime/hardware.cpp runtime/job.cpp runtime/link.cpp
    runtime/performance_models.cpp runtime/rank_speeds.cpp runtime/ranks.cpp
    runtime/scratch_space.cpp runtime/sharing.cpp runtime/small_jobs.cpp runtime/spill.cpp
    runtime/task_queue.cpp runtime/tile_memory.cpp runtime/writable.cpp
  KERNELS cuda/move_pixels.cu cuda/run_forest.cu
  LIBRARIES Boost::headers PkgConfig::StarPU PkgConfig::Hwloc MPI::MPI_CXX Threads::Threads)
set_source_files_properties(runtime/engine.cpp PROPERTIES
  COMPILE_DEFINITIONS TILEWAVE_VERSION="${PROJECT_VERSION}")

if(TILEWAVE_HAS_CUDA)
  target_sources(tilewave_core PRIVATE runtime/cuda_devices.cpp runtime/cuda_worker.cpp)
  target_link_libraries(tilewave_core PRIVATE CUDA::cudart)
endif()
