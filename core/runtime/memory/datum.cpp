#include "tilewave/core/runtime/memory/datum.hpp"

#include <starpu_mpi.h>

#include "tilewave/core/pixels/pixel.hpp"
#include "tilewave/core/runtime/memory/byte_interface.hpp"

namespace tilewave::detail {

Datum::~Datum() {
  if (handle_ != nullptr) starpu_data_unregister_submit(handle_);
}

starpu_data_handle_t Datum::handle() {
  if (handle_ != nullptr) return handle_;
  if (has_variable_size()) {
    handle_ = byte_interface::create();
  } else {
    const auto words = static_cast<std::uint32_t>(divide_up(size_, sizeof(Word)));
    starpu_vector_data_register(&handle_, -1, 0, words, sizeof(Word));
  }
  if (tag_ != no_tag) starpu_mpi_data_register(handle_, tag_, owner_);
  return handle_;
}

}  // namespace tilewave::detail
