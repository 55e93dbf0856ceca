#pragma once

namespace script {

/// What a rank does in a rehearsal. It stands alone, for the simulator, which has no other header.
enum class Action { batch_end, barrier, agreement, announcement, sum, broadcast, task };

}  // namespace script
