tilewave_add_layer(workflows
  SOURCES
    calibration.cpp nuclei/costs.cpp nuclei/morphological.cpp nuclei/plan.cpp nuclei/slide.cpp nuclei/nuclei.cpp nuclei/overlay.cpp nuclei/survey.cpp
    synthetic_slide.cpp
  USES codelets
  LIBRARIES nlohmann_json::nlohmann_json)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tilewave.hpp
  ${PROJECT_BINARY_DIR}/include/workflows/tilewave/tilewave.hpp SYMBOLIC)
