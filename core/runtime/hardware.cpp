#include "tilewave/core/runtime/hardware.hpp"

#include <hwloc.h>
#include <sched.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>

#include "tilewave/core/cuda/available.hpp"
#include "tilewave/core/runtime/job_limits.hpp"

namespace tilewave::detail {
namespace {

constexpr int most_cores = CoreSet().size();

CoreSet allowed_cores() {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  CoreSet cores;
  for (int core = 0; core < most_cores; ++core) cores[core] = CPU_ISSET(core, &allowed);
  return cores;
}

void allow_cores(const CoreSet& cores) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  for (int core = 0; core < most_cores; ++core) {
    if (cores[core]) CPU_SET(core, &allowed);
  }
  sched_setaffinity(0, sizeof allowed, &allowed);  // If refused, threads only roam more widely.
}

CudaDevices visible_gpus() {
  if constexpr (built_with_cuda) {
    const char* count = std::getenv("STARPU_NCUDA");
    if (count != nullptr && count == std::string("0")) return {{}, "STARPU_NCUDA is 0"};
    return find_cuda_devices();
  } else {
    return {{}, "this build has no CUDA"};
  }
}

class Topology {
 public:
  explicit Topology(bool with_gpus) {
    ensure(hwloc_topology_init(&topology_) == 0, "hwloc did not start");
    if (with_gpus) hwloc_topology_set_io_types_filter(topology_, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    // Each rank must see the cores of the others too.
    hwloc_topology_set_flags(topology_, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    ensure(hwloc_topology_load(topology_) == 0, "hwloc cannot describe the machine");
  }
  Topology(const Topology&) = delete;
  Topology& operator=(const Topology&) = delete;
  ~Topology() { hwloc_topology_destroy(topology_); }

  std::vector<int> cores_in_order() const {
    std::vector<int> order;
    for (const hwloc_obj* core : all(HWLOC_OBJ_PU)) {
      if (core->os_index < most_cores) order.push_back(static_cast<int>(core->os_index));
    }
    return order;
  }

  /// All cores that have the same memory near as some of these.
  CoreSet around(const CoreSet& cores) const {
    CoreSet found = cores;
    for (const hwloc_obj* memory : all(HWLOC_OBJ_NUMANODE)) {
      if ((cores_of(memory) & cores).any()) found |= cores_of(memory);
    }
    return found;
  }

  /// All cores, if hwloc does not know the GPU.
  CoreSet near(const CudaDevice& gpu) const {
    hwloc_obj* device = hwloc_get_pcidev_by_busidstring(topology_, gpu.address.c_str());
    return device != nullptr ? cores_of(hwloc_get_non_io_ancestor_obj(topology_, device))
                             : ~CoreSet();
  }

 private:
  std::vector<const hwloc_obj*> all(hwloc_obj_type_t type) const {
    std::vector<const hwloc_obj*> objects;
    hwloc_obj* next = nullptr;
    while ((next = hwloc_get_next_obj_by_type(topology_, type, next)) != nullptr) {
      objects.push_back(next);
    }
    return objects;
  }

  static CoreSet cores_of(const hwloc_obj* object) {
    CoreSet cores;
    for (int core = 0; core < most_cores; ++core) {
      cores[core] = hwloc_bitmap_isset(object->cpuset, core) != 0;
    }
    return cores;
  }

  hwloc_topology_t topology_ = nullptr;
};

/// What a rank may use. A launcher may have given each its own cores or GPUs already.
struct Claim {
  int rank;
  std::size_t gpus;  ///< A hash of their addresses.
  CoreSet cores;
  JobLimits limits;
};

/// The rank's share of a limit, or `most` if that is less.
double share_of(GroupLimit JobLimits::*limit, const Claim& own, const std::vector<Claim>& claims,
                Index most) {
  const auto sharers = std::count_if(claims.begin(), claims.end(), [&](const Claim& other) {
    return (other.limits.*limit).group == (own.limits.*limit).group;
  });
  return std::min(static_cast<double>(most),
                  std::ceil((own.limits.*limit).amount / static_cast<double>(sharers)));
}

/// Puts the rank's own GPUs first.
void take_gpus(Hardware& hardware, const std::vector<std::vector<int>>& shares, Index place) {
  const std::vector<int>& own = shares[place];
  std::vector<CudaDevice>& gpus = hardware.gpus.usable;
  for (std::size_t index = 0; index < own.size(); ++index) {
    gpus[own[index]].sharers = static_cast<int>(std::count(shares.begin(), shares.end(), own));
    std::swap(gpus[index], gpus[own[index]]);
  }
  hardware.own_gpus = static_cast<int>(own.size());
}

void share_with_others(Hardware& hardware, const Claim& own, const std::vector<Claim>& claims) {
  const Topology topology(!hardware.gpus.usable.empty());
  std::vector<CoreSet> allowed(claims.size());
  std::transform(claims.begin(), claims.end(), allowed.begin(),
                 [](const Claim& claim) { return claim.cores; });
  const std::vector<CoreSet> shares = share_cores(topology.cores_in_order(), allowed);

  std::vector<CoreSet> with_same_gpus;
  Index place = 0;
  for (std::size_t index = 0; index < claims.size(); ++index) {
    if (claims[index].rank == own.rank) {
      place = std::ssize(with_same_gpus);
      hardware.cores = static_cast<int>(shares[index].count());
      hardware.neighbourhood &= topology.around(shares[index]);
    }
    if (claims[index].gpus == own.gpus) with_same_gpus.push_back(shares[index]);
  }
  std::vector<CoreSet> near_gpus;
  for (const CudaDevice& gpu : hardware.gpus.usable) near_gpus.push_back(topology.near(gpu));
  take_gpus(hardware, share_gpus(with_same_gpus, near_gpus), place);
}

/// Finds the rank's part of each own GPU's memory, and does without those that are nearly full.
void claim_gpu_memory(Hardware& hardware) {
  if constexpr (built_with_cuda) {
    constexpr Index least_of_use = Index{128} << 20;
    std::vector<CudaDevice>& gpus = hardware.gpus.usable;
    for (int place = hardware.own_gpus - 1; place >= 0; --place) {
      gpus[place].memory_bytes = free_memory_of(gpus[place]) / gpus[place].sharers;
      if (gpus[place].memory_bytes >= least_of_use) continue;
      gpus.erase(gpus.begin() + place);
      --hardware.own_gpus;
      hardware.gpus.why_none = "the GPU is busy or its memory is nearly full";
    }
  }
}

}  // namespace

Hardware share_hardware(MpiRanks& ranks) {
  Hardware hardware{.neighbourhood = allowed_cores()};
  ranks.together([&] { hardware.gpus = visible_gpus(); });
  hardware.cores = std::max(1, static_cast<int>(hardware.neighbourhood.count()));
  hardware.own_gpus = static_cast<int>(hardware.gpus.usable.size());

  std::string addresses;
  for (const CudaDevice& gpu : hardware.gpus.usable) addresses += gpu.address;
  const Claim own{ranks.rank(), std::hash<std::string>{}(addresses), hardware.neighbourhood,
                  job_limits()};
  const std::vector<Claim> claims = ranks.gather_on_node(own);
  const Index installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  hardware.memory_bytes = static_cast<Index>(
      share_of(&JobLimits::memory_bytes, own, claims, installed / std::ssize(claims)));
  ranks.together([&] {
    if (claims.size() > 1) share_with_others(hardware, own, claims);
    claim_gpu_memory(hardware);
  });
  hardware.cores = static_cast<int>(share_of(&JobLimits::cores, own, claims, hardware.cores));
  return hardware;
}

Confinement::Confinement(const CoreSet& cores) : before_(allowed_cores()) { allow_cores(cores); }
Confinement::~Confinement() { allow_cores(before_); }

}  // namespace tilewave::detail
