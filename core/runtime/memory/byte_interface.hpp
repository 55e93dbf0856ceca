#pragma once

#include <starpu.h>

#include "tilewave/core/sections.hpp"

/// The StarPU data interface for bytes whose number only the task that writes them knows: runs,
/// rows, text and compressed tiles. They can cross ranks and spill like any other data.
namespace tilewave::detail::byte_interface {

/// A handle without bytes, and without a home.
starpu_data_handle_t create();

/// To other ranks, since the process started.
Index bytes_sent();

/// For a codelet: `replica` is its buffer, in main memory.
Bytes contents(void* replica);
Bytes resize(starpu_data_handle_t handle, void* replica, unsigned node, Index size);

}  // namespace tilewave::detail::byte_interface
