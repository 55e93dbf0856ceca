#pragma once

// The ways in which an operation can depend on other pixels. The operation picks one and supplies
// its kernels; all that happens between tiles and ranks is the pattern's business. Kernels run on
// several workers at once, and may throw. The `cuda` ones are optional, and give the same results.

#include "tilewave/graph/patterns/block_objects.hpp"
#include "tilewave/graph/patterns/component_filter.hpp"
#include "tilewave/graph/patterns/find_objects.hpp"
#include "tilewave/graph/patterns/gate.hpp"
#include "tilewave/graph/patterns/gather.hpp"
#include "tilewave/graph/patterns/gather_rows.hpp"
#include "tilewave/graph/patterns/line_sweep.hpp"
#include "tilewave/graph/patterns/local_objects.hpp"
#include "tilewave/graph/patterns/map_rows.hpp"
#include "tilewave/graph/patterns/measure.hpp"
#include "tilewave/graph/patterns/measure_regions.hpp"
#include "tilewave/graph/patterns/merge_tree.hpp"
#include "tilewave/graph/patterns/near_objects.hpp"
#include "tilewave/graph/patterns/near_rows.hpp"
#include "tilewave/graph/patterns/object_filter.hpp"
#include "tilewave/graph/patterns/object_transform.hpp"
#include "tilewave/graph/patterns/objects_from_labels.hpp"
#include "tilewave/graph/patterns/paint.hpp"
#include "tilewave/graph/patterns/paint_regions.hpp"
#include "tilewave/graph/patterns/pointwise.hpp"
#include "tilewave/graph/patterns/reduce.hpp"
#include "tilewave/graph/patterns/stencil.hpp"
#include "tilewave/graph/patterns/warp.hpp"
#include "tilewave/graph/patterns/wavefront.hpp"
