#pragma once

namespace tilewave::detail {

/// What a rank does in a `Rehearsal`. It stands alone, for the simulator that has no other header.
enum class RehearsalEvent { window_end, barrier, agreement, sum, broadcast, task };

}  // namespace tilewave::detail
