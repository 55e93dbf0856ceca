#pragma once

#include "tilewave/graph/tables.hpp"

/// Objects among others, in flat images and in volumes. Of a length in micrometres and one in
/// full-resolution pixels, give one; the first needs the pixel size, and in a volume the slices'.
namespace tilewave {

struct NeighbourOptions {
  double radius_um = 0;
  double radius_px = 0;
  std::vector<Column> means;  ///< Of the same objects.
};

/// For a radius of 25 um, the columns are:
/// - `neighbours_25um`: how many other centroids lie that near, or nearer;
/// - `nearest_um`: the distance to the nearest, however far, or NaN if there is none;
/// - `NAME_within_25um`, for each of `means`: its mean over those neighbours that have a value.
Table neighbours(const Objects& objects, const NeighbourOptions& options);

struct ExpandOptions {
  double distance_um = 0;
  double distance_px = 0;
};

/// Each pixel of the background within the distance of some object joins the nearest, and on a tie
/// the one of the lower id. Objects keep their ids, so tables of both can be joined.
Objects expand(const Objects& objects, const ExpandOptions& options);

/// Each is 1 if both sets are empty. A pair matches if its intersection is over half of its union.
struct Scores {
  double f1 = 0;
  double pq = 0;    ///< Panoptic quality (Kirillov and others, 2019).
  double aji = 0;   ///< The aggregated Jaccard index (Kumar and others, 2017).
  double dice = 0;  ///< Of all pixels.
  Index matched = 0;
  Index found = 0;
  Index truth = 0;
};

/// The members of `Scores`, in their order. `Workflow::collect` gives that struct.
class Match : public Statistic {
 public:
  using Statistic::Statistic;
  static Scores read(const std::vector<double>& numbers);
};

/// Every rank holds about 150 bytes for each true object.
Match match(const Objects& found, const Objects& truth);

}  // namespace tilewave
