#pragma once

#include "tilewave/workflows/label_file.hpp"
#include "tilewave/workflows/nuclei/nuclei.hpp"

namespace tilewave::detail {

struct OpenedSlide;

/// Another tool's nuclei. A slide is measured at the size of their image.
struct ImportedLabels {
  SourcePtr source;
  ObjectsAs kind = ObjectsAs::automatic;
};

/// Throws an `Error` unless the file is sure to cover just the slide.
ImportedLabels import_labels(Runtime& runtime, const OpenedSlide& opened);

}  // namespace tilewave::detail
