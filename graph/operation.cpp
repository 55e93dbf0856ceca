#include "tilewave/graph/operation.hpp"

#include <algorithm>

namespace tilewave {
namespace {

std::vector<const Operation*>& registry() {
  static std::vector<const Operation*> all;
  return all;
}

}  // namespace

Operation::Operation(Declaration declaration)
    : declaration_(std::make_shared<const Declaration>(std::move(declaration))) {
  if (!declaration_->is_unlisted) registry().push_back(this);
}

Operation::~Operation() {
  if (!declaration_->is_unlisted) std::erase(registry(), this);
}

Node Operation::operator()(std::vector<Node> inputs, const Arguments& arguments) const {
  return declaration_->build(Call(*this, std::move(inputs), arguments));
}

std::vector<const Operation*> operations() {
  std::vector<const Operation*> sorted = registry();
  std::stable_sort(sorted.begin(), sorted.end(), [](const Operation* a, const Operation* b) {
    return a->declaration().name < b->declaration().name;
  });
  return sorted;
}

}  // namespace tilewave
