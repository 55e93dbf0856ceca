tilewave_add_layer(workflows
  SOURCES
    calibration.cpp synthetic_slide.cpp
    cores/core_table.cpp cores/cores.cpp cores/discs.cpp cores/lattice.cpp cores/per_core.cpp
    nuclei/bright_field.cpp nuclei/by_network.cpp nuclei/by_stain.cpp nuclei/cohort.cpp
    nuclei/costs.cpp nuclei/earlier_files.cpp nuclei/files.cpp nuclei/find_cohort.cpp
    nuclei/morphological.cpp nuclei/nuclei.cpp nuclei/options.cpp nuclei/overlay.cpp nuclei/page.cpp
    nuclei/patches.cpp nuclei/plan.cpp nuclei/recipe.cpp nuclei/record.cpp nuclei/selection.cpp
    nuclei/slide.cpp nuclei/stains.cpp nuclei/summary.cpp nuclei/survey.cpp
  USES codelets
  LIBRARIES nlohmann_json::nlohmann_json)
foreach(header IN ITEMS opencv.hpp tilewave.hpp)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${header}
    ${PROJECT_BINARY_DIR}/include/workflows/tilewave/${header} SYMBOLIC)
endforeach()
