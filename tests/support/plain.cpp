#include "support/plain.hpp"

#include <deque>
#include <map>

namespace plain {
namespace {

constexpr PixelFormat label_format{tilewave::SampleType::int32};

std::vector<Point> neighbours(Point at, Size size, Connectivity connectivity) {
  std::vector<Point> found;
  for (Index dy = -1; dy <= 1; ++dy) {
    for (Index dx = -1; dx <= 1; ++dx) {
      const Index steps = std::abs(dx) + std::abs(dy);
      const bool is_neighbour = steps == 1 || (steps == 2 && connectivity == Connectivity::eight);
      if (is_neighbour && is_inside(at + Point{dx, dy}, size)) found.push_back(at + Point{dx, dy});
    }
  }
  return found;
}

Raster extremum(const Raster& image, Index radius, Index diagonal, double sign) {
  return make(image.size(), image.format(), [&](Point at, int channel) {
    double best = sign * image.get(at, channel);
    for (Index y = std::max<Index>(0, at.y - radius); y <= at.y + radius && y < image.size().height;
         ++y) {
      for (Index x = std::max<Index>(0, at.x - radius);
           x <= at.x + radius && x < image.size().width; ++x) {
        if (std::abs(x - at.x) + std::abs(y - at.y) > diagonal) continue;
        best = std::max(best, sign * image.get({x, y, at.z}, channel));
      }
    }
    return sign * best;
  });
}

Raster find_markers(const Raster& relief, const Raster& mask) {
  return label(relief, Connectivity::eight, [&](const Region& plateau) {
    for (const Point at : plateau) {
      for (const Point other : neighbours(at, mask.size(), Connectivity::eight)) {
        if (relief.get(other) > relief.get(at)) return false;
      }
    }
    return true;
  });
}

/// One synchronous round. Returns the pixels that are still without a label.
Region flood_once(const Region& waiting, const Raster& relief, Raster& labels) {
  std::vector<double> chosen;
  for (const Point at : waiting) {
    std::pair<double, double> best{-1, 0};
    for (const Point other : neighbours(at, relief.size(), Connectivity::eight)) {
      if (labels.get(other) != 0) best = std::max(best, {relief.get(other), -labels.get(other)});
    }
    chosen.push_back(-best.second);
  }
  Region left;
  for (std::size_t index = 0; index < waiting.size(); ++index) {
    labels.set(waiting[index], chosen[index]);
    if (chosen[index] == 0) left.push_back(waiting[index]);
  }
  return left;
}

}  // namespace

std::vector<Point> pixels_of(Size size) {
  std::vector<Point> all;
  for (Index at = 0; at < size.pixels(); ++at) {
    all.push_back({at % size.width, at / size.width % size.height, at / size.width / size.height});
  }
  return all;
}

bool is_inside(Point at, Size size) {
  return at.x >= 0 && at.y >= 0 && at.x < size.width && at.y < size.height;
}

Raster make(Size size, PixelFormat format, const std::function<double(Point, int)>& value) {
  Raster image(size, format);
  for (const Point at : pixels_of(size)) {
    for (int channel = 0; channel < format.channels; ++channel)
      image.set(at, value(at, channel), channel);
  }
  return image;
}

Raster make_mask(Size size, const std::function<bool(Point)>& is_set) {
  return make(size, tilewave::binary_format, [&](Point at, int) { return is_set(at) ? 1 : 0; });
}

Raster erode(const Raster& image, Index radius, Index diagonal) {
  return extremum(image, radius, diagonal, -1);
}
Raster dilate(const Raster& image, Index radius, Index diagonal) {
  return extremum(image, radius, diagonal, 1);
}

Raster reconstruct(const Raster& marker, const Raster& mask, Connectivity connectivity) {
  Raster state = make(mask.size(), mask.format(),
                      [&](Point at, int) { return std::min(marker.get(at), mask.get(at)); });
  const std::vector<Point> all = pixels_of(mask.size());
  for (std::deque<Point> queue(all.begin(), all.end()); !queue.empty(); queue.pop_front()) {
    for (const Point other : neighbours(queue.front(), mask.size(), connectivity)) {
      const double offer = std::min(state.get(queue.front()), mask.get(other));
      if (offer <= state.get(other)) continue;
      state.set(other, offer);
      queue.push_back(other);
    }
  }
  return state;
}

std::vector<Region> regions(const Raster& image, Connectivity connectivity) {
  std::vector<Region> all;
  Raster seen(image.size(), tilewave::grey_format);
  for (const Point start : pixels_of(image.size())) {
    if (seen.get(start) != 0) continue;
    Region& region = all.emplace_back(Region{start});
    seen.set(start, 1);
    for (std::size_t next = 0; next < region.size(); ++next) {
      for (const Point other : neighbours(region[next], image.size(), connectivity)) {
        if (seen.get(other) != 0 || image.get(other) != image.get(start)) continue;
        seen.set(other, 1);
        region.push_back(other);
      }
    }
  }
  return all;
}

Raster label(const Raster& image, Connectivity connectivity,
             const std::function<bool(const Region&)>& keep) {
  Raster labels(image.size(), label_format);
  double id = 0;
  for (const Region& region : regions(image, connectivity)) {
    if (image.get(region[0]) == 0 || (keep && !keep(region))) continue;
    ++id;
    for (const Point at : region) labels.set(at, id);
  }
  return labels;
}

Raster nonzero(const Raster& image) {
  return make_mask(image.size(), [&](Point at) { return image.get(at) != 0; });
}

Raster fill_holes(const Raster& mask, Connectivity background) {
  const Size size = mask.size();
  const Raster clear = make_mask(size, [&](Point at) { return mask.get(at) == 0; });
  const Raster border = make_mask(
      size, [&](Point at) { return neighbours(at, size, Connectivity::four).size() < 4; });
  const Raster outside = reconstruct(border, clear, background);
  return make_mask(size, [&](Point at) { return outside.get(at) == 0; });
}

Raster select_seeded(const Raster& mask, const Raster& seeds, Connectivity connectivity) {
  return reconstruct(seeds, mask, connectivity);
}

Raster label_by_area(const Raster& image, Index at_least, Index below, Connectivity connectivity) {
  return label(image, connectivity, [&](const Region& region) {
    return std::ssize(region) >= at_least && std::ssize(region) < below;
  });
}

double distance_at(const Raster& mask, Point at) {
  const Size size = mask.size();
  double best = INFINITY;
  for (Index ring = 0; ring < std::max(size.width, size.height) && double(ring * ring) < best;
       ++ring) {
    for (Index along = -ring; along <= ring; ++along) {
      for (const Point step :
           {Point{along, ring}, Point{along, -ring}, Point{ring, along}, Point{-ring, along}}) {
        if (!is_inside(at + step, size) || mask.get(at + step) != 0) continue;
        best = std::min(best, static_cast<double>(ring * ring + along * along));
      }
    }
  }
  return std::sqrt(best);
}

Raster split_touching(const Raster& mask, double depth) {
  // Lifted, so that no object sinks to the level of the background.
  constexpr double lift = 1 << 20;
  const auto height = [&](const Raster& from, const std::function<double(Point)>& value) {
    return make(mask.size(), label_format,
                [&](Point at, int) { return from.get(at) != 0 ? value(at) : 0; });
  };
  const Raster distance =
      height(mask, [&](Point at) { return lift + std::floor(256 * distance_at(mask, at)); });
  const Raster lowered = height(mask, [&](Point at) { return distance.get(at) - 256 * depth; });
  const Raster relief = reconstruct(lowered, distance, Connectivity::eight);

  Raster labels = find_markers(relief, mask);
  std::map<double, Region, std::greater<>> levels;
  for (const Point at : pixels_of(mask.size())) {
    if (mask.get(at) != 0 && labels.get(at) == 0) levels[relief.get(at)].push_back(at);
  }
  for (auto& [level, waiting] : levels) {
    while (!waiting.empty()) waiting = flood_once(waiting, relief, labels);
  }
  return label(labels, Connectivity::eight);
}

Raster resize_by_area(const Raster& image, Size size) {
  const Size old = image.size();
  const auto overlap = [](Index pixel, Index count, Index old_pixel, Index old_count) {
    return std::max<Index>(0, std::min((pixel + 1) * old_count, (old_pixel + 1) * count) -
                                  std::max(pixel * old_count, old_pixel * count));
  };
  const bool is_binary = image.format().is_binary();
  return make(size, is_binary ? tilewave::grey_format : image.format(), [&](Point at, int channel) {
    double sum = 0;
    for (Index y = 0; y < old.height; ++y) {
      const Index rows = overlap(at.y, size.height, y, old.height);
      for (Index x = 0; x < old.width && rows > 0; ++x) {
        const Index weight = rows * overlap(at.x, size.width, x, old.width);
        if (weight > 0) sum += static_cast<double>(weight) * image.get({x, y, at.z}, channel);
      }
    }
    return (is_binary ? 255 : 1) * sum / static_cast<double>(old.width * old.height);
  });
}

Raster keep_where(const Raster& image, const Raster& cells, double fill) {
  const Size size = image.size();
  return make(size, image.format(), [&](Point at, int channel) {
    const Point cell{at.x * cells.size().width / size.width,
                     at.y * cells.size().height / size.height};
    return cells.get(cell) != 0 ? image.get(at, channel) : fill;
  });
}

}  // namespace plain
