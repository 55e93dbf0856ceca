#include "tilewave/core/runtime/memory/byte_interface.hpp"

#include <atomic>
#include <cerrno>
#include <cstdio>

#include "tilewave/core/runtime/memory/spill.hpp"

namespace tilewave::detail::byte_interface {
namespace {

struct Replica {
  starpu_data_interface_id id;
  std::uintptr_t address;
  std::size_t capacity;  ///< Of this replica's memory, which may have come before the size did.
  std::size_t size;      ///< The same on all nodes.
};

constexpr int within_budget = STARPU_MALLOC_COUNT;
constexpr int beyond_budget = STARPU_MALLOC_COUNT | STARPU_MEMORY_OVERFLOW;

std::atomic<Index> packed = 0;

Replica& replica_on(starpu_data_handle_t handle, unsigned node) {
  return *static_cast<Replica*>(starpu_data_get_interface_on_node(handle, node));
}

void release(void* interface, unsigned node) {
  auto& replica = *static_cast<Replica*>(interface);
  if (replica.address != 0) {
    starpu_free_on_node_flags(node, replica.address, replica.capacity, within_budget);
  }
  replica.address = 0;
  replica.capacity = 0;
}

bool make_room(Replica& replica, unsigned node, int flags) {
  if (replica.capacity >= replica.size) return true;
  release(&replica, node);
  replica.address = starpu_malloc_on_node_flags(node, replica.size, flags);
  if (replica.address != 0) replica.capacity = replica.size;
  return replica.address != 0;
}

/// StarPU evicts other data for the buffers that it allocates for a task, and for this one call.
bool make_room_by_evicting(Replica& replica, unsigned node) {
  void* memory = nullptr;
  if (node != STARPU_MAIN_RAM || starpu_malloc_flags(&memory, replica.size, within_budget) != 0) {
    return false;
  }
  replica.address = reinterpret_cast<std::uintptr_t>(memory);
  replica.capacity = replica.size;
  return true;
}

/// For transfers, which StarPU gives no way to refuse.
void force_room(Replica& replica, unsigned node) {
  if (make_room(replica, node, beyond_budget)) return;
  std::fputs("tilewave: out of memory or scratch space during a transfer\n", stderr);
  std::abort();
}

void set_size(starpu_data_handle_t handle, std::size_t size) {
  for (unsigned node = 0; node < STARPU_MAXNODES; ++node) replica_on(handle, node).size = size;
}

void register_replicas(starpu_data_handle_t handle, auto /*home*/, void* interface) {
  for (unsigned node = 0; node < STARPU_MAXNODES; ++node) {
    replica_on(handle, node) = {static_cast<Replica*>(interface)->id, 0, 0, 0};
  }
}

starpu_ssize_t allocate(void* interface, unsigned node) {
  auto& replica = *static_cast<Replica*>(interface);
  // A task whose inputs exceed the budget would wait for ever, and no one knows their sizes ahead.
  const bool is_host = starpu_node_get_kind(node) == STARPU_CPU_RAM;
  if (!make_room(replica, node, is_host ? beyond_budget : within_budget)) return -ENOMEM;
  return static_cast<starpu_ssize_t>(replica.capacity);
}

int copy(void* from, unsigned from_node, void* to, unsigned to_node, void* asynchronous) {
  const auto& source = *static_cast<Replica*>(from);
  auto& target = *static_cast<Replica*>(to);
  target.size = source.size;
  if (source.size == 0) return 0;
  force_room(target, to_node);
  return starpu_interface_copy(source.address, 0, from_node, target.address, 0, to_node,
                               source.size, asynchronous);
}

std::size_t size_of(starpu_data_handle_t handle) {
  return replica_on(handle, STARPU_MAIN_RAM).size;
}

/// Messages start with the size, so that none is empty.
int pack(starpu_data_handle_t handle, unsigned node, void** message, starpu_ssize_t* count) {
  const ConstBytes bytes = contents(&replica_on(handle, node));
  *count = sections_size(bytes);
  if (message == nullptr) return 0;
  packed += std::ssize(bytes);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU gives addresses as integers.
  *message = reinterpret_cast<void*>(starpu_malloc_on_node_flags(node, *count, 0));
  write_sections({static_cast<std::byte*>(*message), static_cast<std::size_t>(*count)},
                 Spill::has_lost_data() ? ConstBytes{} : bytes);
  return 0;
}

int peek(starpu_data_handle_t handle, unsigned node, void* message, std::size_t count) {
  const auto bytes = SectionReader({static_cast<std::byte*>(message), count}).next<std::byte>();
  set_size(handle, bytes.size());
  Replica& replica = replica_on(handle, node);
  force_room(replica, node);
  std::copy(bytes.begin(), bytes.end(), contents(&replica).begin());
  return 0;
}

int unpack(starpu_data_handle_t handle, unsigned node, void* message, std::size_t count) {
  peek(handle, node, message, count);
  starpu_free_on_node_flags(node, reinterpret_cast<std::uintptr_t>(message), count, 0);
  return 0;
}

starpu_data_interface_ops make_operations() {
  static starpu_data_copy_methods methods{};
  methods.any_to_any = copy;
  static std::string name = "tilewave_bytes";

  starpu_data_interface_ops operations{};
  operations.register_data_handle = register_replicas;
  operations.allocate_data_on_node = allocate;
  operations.free_data_on_node = release;
  operations.copy_methods = &methods;
  operations.get_size = size_of;
  operations.footprint = [](starpu_data_handle_t) { return std::uint32_t{0}; };
  // No handle can reuse another's memory, since its size is not known beforehand.
  operations.compare = [](void*, void*) { return 0; };
  operations.dontcache = 1;
  operations.interfaceid = starpu_data_interface_id(starpu_data_interface_get_next_id());
  operations.interface_size = sizeof(Replica);
  operations.pack_data = pack;
  operations.unpack_data = unpack;
  operations.peek_data = peek;
  operations.name = name.data();
  return operations;
}

}  // namespace

starpu_data_handle_t create() {
  static starpu_data_interface_ops operations = make_operations();
  Replica replica{operations.interfaceid, 0, 0, 0};
  starpu_data_handle_t handle = nullptr;
  starpu_data_register(&handle, -1, &replica, &operations);
  return handle;
}

Index bytes_sent() { return packed; }

Bytes contents(void* replica) {
  const auto& stored = *static_cast<Replica*>(replica);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU gives addresses as integers.
  return {reinterpret_cast<std::byte*>(stored.address), stored.size};
}

Bytes resize(starpu_data_handle_t handle, void* replica, unsigned node, Index size) {
  auto& stored = *static_cast<Replica*>(replica);
  stored.size = size;
  if (!make_room(stored, node, within_budget) && !make_room_by_evicting(stored, node) &&
      !make_room(stored, node, beyond_budget)) {
    stored.size = 0;
    throw std::bad_alloc();
  }
  set_size(handle, size);
  return contents(replica);
}

}  // namespace tilewave::detail::byte_interface
