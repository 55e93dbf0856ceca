#pragma once

#include <bitset>
#include <span>
#include <vector>

/// How the ranks of one node divide its cores and GPUs. Each rank works out the same answer.
namespace tilewave::detail {

/// By the operating system's numbers.
using CoreSet = std::bitset<1024>;

/// `order` lists the node's cores so that near ones are neighbours. Ranks that may run on the same
/// cores get a stretch of them each; with more ranks than cores, one core each.
std::vector<CoreSet> share_cores(std::span<const int> order, std::span<const CoreSet> allowed);

/// The GPUs of each rank, given the cores of each rank and those near each GPU. Every GPU is used
/// and every rank has one, as evenly as can be; within that, near ones are preferred.
std::vector<std::vector<int>> share_gpus(std::span<const CoreSet> ranks,
                                         std::span<const CoreSet> gpus);

}  // namespace tilewave::detail
