#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "tilewave/core/pixels/raster.hpp"

namespace tilewave::detail {

/// A strip is as wide as the image, so every tile of a row needs it. It is kept until many
/// later ones have come, or, if the image is large, until all its pixels have been asked for.
class StripCache {
 public:
  using Name = std::pair<std::uint64_t, Index>;  ///< The page's directory, and the strip in it.
  static constexpr Index usual_bytes = Index{64} << 20;

  explicit StripCache(Index image_bytes) : holds_all_(image_bytes <= usual_bytes) {}

  /// `asked` of the strip's `bytes` are wanted, for a tile that needs `at_once` strips in all.
  template <class Decode>
  std::shared_ptr<const Raster> get(Name strip, Index bytes, Index asked, Index at_once,
                                    Decode&& decode) {
    std::unique_lock lock(mutex_);
    auto [position, is_new] = entries_.try_emplace(strip);
    if (is_new) {
      position->second = std::make_shared<Entry>();
      position->second->place = order_.insert(order_.end(), strip);
    }
    const std::shared_ptr<Entry> entry = position->second;
    entry->served += asked;
    if (entry->served >= bytes && !holds_all_) {
      order_.erase(entry->place);
      entries_.erase(position);
    }
    // With room for fewer than one tile needs, each tile would decode them all again.
    most_at_once_ = std::max(most_at_once_, at_once);
    const Index most = std::max(2 * most_at_once_, usual_bytes / bytes);
    for (; std::ssize(order_) > most; order_.pop_front()) entries_.erase(order_.front());
    lock.unlock();
    const std::lock_guard decoding(entry->mutex);
    if (entry->pixels.size().pixels() == 0) entry->pixels = decode();
    return {entry, &entry->pixels};
  }

 private:
  struct Entry {
    std::mutex mutex;
    Raster pixels;
    Index served = 0;
    std::list<Name>::iterator place;
  };
  bool holds_all_;
  std::mutex mutex_;
  std::map<Name, std::shared_ptr<Entry>> entries_;
  std::list<Name> order_;
  Index most_at_once_ = 0;  ///< A small tile at the edge must not drop its neighbours' strips.
};

}  // namespace tilewave::detail
