#pragma once

// To add operations, features and formats, and to build workflows with files of their own.

#include "tilewave/codelets/features/feature.hpp"
#include "tilewave/codelets/functors/own.hpp"
#include "tilewave/core/files/leftovers.hpp"
#include "tilewave/core/files/temporary_path.hpp"
#include "tilewave/core/pixels/bits.hpp"
#include "tilewave/graph/fields.hpp"
#include "tilewave/graph/operation.hpp"
#include "tilewave/io/bad_tiles.hpp"
#include "tilewave/io/csv/csv.hpp"
#include "tilewave/io/eight_bits.hpp"
#include "tilewave/io/files/directory_lock.hpp"
#include "tilewave/io/files/file.hpp"
#include "tilewave/io/files/slide_parts.hpp"
#include "tilewave/io/format.hpp"
#include "tilewave/io/text/number_style.hpp"
#include "tilewave/io/text/sheet.hpp"
#include "tilewave/io/text/text.hpp"
#include "tilewave/schedulers/costs/cost_map.hpp"
#include "tilewave/schedulers/partition/partition.hpp"
