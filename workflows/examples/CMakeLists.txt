function(tilewave_add_example name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE tilewave::tilewave ${ARGN})
  tilewave_set_warnings(${name})
endfunction()

foreach(example IN ITEMS measure_nuclei own_operation round_nuclei skip_empty sweep sweep_scores)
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

find_library(OPENCV_DNN opencv_dnn)
if(OPENCV_DNN)
  tilewave_add_example(with_onnx with_onnx.cpp tilewave_opencv ${OPENCV_DNN})
endif()
