# Sets TILEWAVE_HAS_CUDA, and prepares nvcc if so. That takes the toolkit and a StarPU built with it.
include(CheckLanguage)
include(CheckSymbolExists)

set(TILEWAVE_CUDA AUTO CACHE STRING "Build the CUDA kernels: ON, OFF, or AUTO to do so if possible")
set(TILEWAVE_HAS_CUDA OFF)
if(NOT TILEWAVE_CUDA)
  return()
endif()

set(CMAKE_REQUIRED_INCLUDES ${StarPU_INCLUDE_DIRS})
check_symbol_exists(STARPU_USE_CUDA starpu_config.h TILEWAVE_STARPU_HAS_CUDA)
if(TILEWAVE_STARPU_HAS_CUDA)
  check_language(CUDA)
endif()
if(NOT TILEWAVE_STARPU_HAS_CUDA OR NOT CMAKE_CUDA_COMPILER)
  if(NOT TILEWAVE_CUDA STREQUAL AUTO)
    message(FATAL_ERROR "TILEWAVE_CUDA needs nvcc, and a StarPU that was built with CUDA")
  endif()
  return()
endif()

# Code for 8.0 also runs on 8.6 to 8.9, and the driver compiles the PTX of 9.0 for later GPUs.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "The GPUs to compile for")
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)  # StarPU's, so that both see the same streams.
set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
set(TILEWAVE_HAS_CUDA ON)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # CMake knows it only from 3.25.2 on.
list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)

function(tilewave_set_cuda_options target)
  # Fused multiply-adds would differ from the CPU.
  set(options --extended-lambda --expt-relaxed-constexpr --fmad=false
    -Xcompiler=-ffp-contract=off -Xptxas=--warn-on-spills)
  if(TILEWAVE_WARNINGS_AS_ERRORS)
    list(APPEND options --Werror=all-warnings)
  endif()
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:${options}>)
endfunction()
