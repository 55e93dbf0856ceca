#pragma once

#include "tilewave/graph/node.hpp"

/// From the maps of a network to objects. The maps are four channels of `uint8`, with 128 for zero:
/// the logit of lying inside an object in 16ths, the offsets in x and y to its centre in quarter
/// pixels, and the logit of lying at its core in 16ths.
namespace tilewave {

/// As a model's file names those channels.
constexpr const char* vote_maps = "inside,offset-x,offset-y,core";

struct VoteOptions {
  double min_confidence = 0.75;
  double min_area = 11;  ///< In pixels.
};

/// The peaks of the core are seeds, and two without a valley between them are one. Each pixel
/// inside votes for a centre, and joins the seed nearest to that. An object depends only on the
/// maps within about 110 pixels. docs/network.md has the exact rules.
Objects group_votes(const Image& maps, const VoteOptions& options = {});

/// Adds the column `confidence` to a table of objects: the probability, from 0 to 1, that their
/// mean logit of lying inside stands for.
Table with_confidence(const Table& table, const Image& maps);

}  // namespace tilewave
