function(tilewave_add_example name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE tilewave::tilewave ${ARGN})
  tilewave_set_warnings(${name})
endfunction()

foreach(example IN ITEMS measure_nuclei own_operation skip_empty sweep)
  tilewave_add_example(${example} ${example}.cpp)
endforeach()

if(TILEWAVE_HAS_CUDA)
  tilewave_add_example(own_functors own_functors.cu)
  tilewave_set_cuda_options(own_functors)
else()
  set_source_files_properties(own_functors.cu PROPERTIES LANGUAGE CXX)
  tilewave_add_example(own_functors own_functors.cu)
endif()

tilewave_add_example(with_opencv with_opencv.cpp tilewave_opencv)
