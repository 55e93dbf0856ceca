tilewave_add_layer(workflows
  SOURCES
    calibration.cpp eight_bits.cpp synthetic_slide.cpp
    cores/core_table.cpp cores/cores.cpp cores/discs.cpp cores/lattice.cpp cores/per_core.cpp
    nuclei/bright_field.cpp nuclei/by_network.cpp nuclei/by_stain.cpp
    nuclei/cohort/cohort.cpp nuclei/cohort/directories.cpp nuclei/cohort/failures.cpp
    nuclei/cohort/find_cohort.cpp nuclei/cohort/inputs.cpp nuclei/cohort/summary.cpp
    nuclei/costs.cpp nuclei/files.cpp nuclei/identity.cpp nuclei/results.cpp
    nuclei/morphological.cpp nuclei/nuclei.cpp nuclei/options.cpp nuclei/overlay.cpp nuclei/page.cpp
    nuclei/patches.cpp nuclei/plan.cpp nuclei/recipe.cpp nuclei/record.cpp nuclei/selection.cpp
    nuclei/slide.cpp nuclei/stains.cpp nuclei/survey.cpp
  USES codelets
  LIBRARIES nlohmann_json::nlohmann_json Boost::headers)
foreach(header IN ITEMS opencv.hpp tilewave.hpp)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${header}
    ${PROJECT_BINARY_DIR}/include/workflows/tilewave/${header} SYMBOLIC)
endforeach()
