# The library's tests again, on workers that have their own memory.
set(mixed_graphs --gtest_filter=Accelerator.*:Execution.AFail*:Nuclei.*:RandomGraph.*:SmallJobs.*:WorkerKinds.*)

if(TILEWAVE_HAS_CUDA)
  tilewave_add_test(library_on_gpu COMMAND ${tests}
    ENVIRONMENT TILEWAVE_TEST_DEVICES=gpu TILEWAVE_TEST_SKIP_WITHOUT_GPU=1)
  set_tests_properties(library_on_gpu PROPERTIES SKIP_RETURN_CODE 77)

  add_subdirectory(emulator)
  set(emulated LD_LIBRARY_PATH=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/emulated)
  # The emulator is slow, so it gets fewer trials.
  tilewave_add_test(library_on_emulated_gpu COMMAND ${tests}
    ENVIRONMENT ${emulated} TILEWAVE_TEST_DEVICES=gpu TILEWAVE_TEST_SEED=4 TILEWAVE_TEST_CASES=4)
  # Under this policy, whichever worker is free takes a task.
  tilewave_add_test(library_on_cpu_and_2_small_emulated_gpus COMMAND ${tests} ${mixed_graphs}
    ENVIRONMENT ${emulated} TILEWAVE_EMULATED_GPUS=2 STARPU_SCHED=eager
      STARPU_LIMIT_CUDA_MEM=2 TILEWAVE_TEST_SMALL_DEVICE=1 TILEWAVE_TEST_SEED=5)
  tilewave_add_python_tests(command_on_emulated_gpus emulator)
  set_tests_properties(library_on_emulated_gpu command_on_emulated_gpus PROPERTIES COST 100)
endif()

set(CMAKE_REQUIRED_INCLUDES ${StarPU_INCLUDE_DIRS})
check_symbol_exists(STARPU_USE_OPENCL starpu_config.h TILEWAVE_STARPU_HAS_OPENCL)
if(TILEWAVE_STARPU_HAS_OPENCL)
  find_package(OpenCL REQUIRED)
  tilewave_add_test_program(tilewave_opencl_tests
    $<TARGET_OBJECTS:tilewave_test_bodies> graph/worker_kinds_test.cpp support/opencl_worker.cpp)
  target_link_libraries(tilewave_opencl_tests PRIVATE PkgConfig::StarPU OpenCL::OpenCL)
  tilewave_add_test(library_on_small_opencl_worker
    COMMAND $<TARGET_FILE:tilewave_opencl_tests> ${mixed_graphs}
    ENVIRONMENT STARPU_OPENCL_ON_CPUS=1 STARPU_OPENCL_ONLY_ON_CPUS=1
      STARPU_NOPENCL=1 STARPU_NCUDA=0 STARPU_NCPU=1 STARPU_SCHED=dmdas STARPU_LIMIT_OPENCL_MEM=2
      TILEWAVE_TEST_DEVICES=gpu TILEWAVE_TEST_SMALL_DEVICE=1 TILEWAVE_TEST_SEED=6)
endif()
