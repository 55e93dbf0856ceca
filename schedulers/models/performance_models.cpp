#include "tilewave/schedulers/models/performance_models.hpp"

#include <fmt/core.h>
#include <starpu.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <fstream>
#include <utility>

#include "tilewave/core/error.hpp"
#include "tilewave/core/files/writable.hpp"
#include "tilewave/core/runtime/time_estimate.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "tilewave-";

/// A short name for a file. A fused chain's can be long, and a user's can hold anything.
std::string symbol_for(const std::string& codelet) {
  std::string readable = codelet.substr(0, 40);
  std::replace_if(
      readable.begin(), readable.end(),
      [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return fmt::format("{}{}-{:08x}", prefix, readable,
                     starpu_hash_crc32c_string(codelet.c_str(), 0));
}

/// Empty if there is none.
fs::path file_of(const std::string& symbol) {
  std::array<char, 4096> path{};
  starpu_perfmodel_get_model_path(symbol.c_str(), path.data(), path.size());
  return access(path.data(), R_OK) == 0 ? path.data() : "";
}

/// StarPU aborts on a file that is cut short, as by a crash of the machine. A whole one ends in an
/// empty line.
bool looks_whole(const fs::path& path) {
  std::array<char, 2> end{};
  std::ifstream(path).seekg(-2, std::ios::end).read(end.data(), end.size());
  return end == std::array{'\n', '\n'};
}

bool starpu_calibrate_is(std::string_view value) {
  const char* chosen = std::getenv("STARPU_CALIBRATE");
  return chosen != nullptr && chosen == value;
}

std::uint32_t entry_of(starpu_task* task) { return *static_cast<int*>(task->cl_arg); }

}  // namespace

PerformanceModel::PerformanceModel(const std::string& codelet, PerformanceModel* broader,
                                   const PerformanceModel* speed)
    : history_(std::make_unique<starpu_perfmodel>()), broader_(broader), speed_(speed) {
  history_->type = STARPU_HISTORY_BASED;
  history_->symbol = strdup(symbol_for(codelet).c_str());
  history_->footprint = entry_of;
  history_->size_base = [](starpu_task* task, unsigned) {
    return std::size_t{1} << entry_of(task);
  };
  // This tells StarPU that the model is complete, whether there is a file or not.
  starpu_perfmodel_init(history_.get());
  history_->is_loaded = 1;
  if (starpu_calibrate_is("2")) return;
  if (const fs::path file = file_of(history_->symbol); looks_whole(file)) {
    if (starpu_perfmodel_load_file(file.c_str(), history_.get()) == 0) return;
    // It has unloaded the model, as for a file that another version has written.
    history_->symbol = strdup(symbol_for(codelet).c_str());
    starpu_perfmodel_init(history_.get());
    history_->is_loaded = 1;
  }
}

PerformanceModel::~PerformanceModel() {
  if (history_) starpu_perfmodel_unload_model(history_.get());
}

std::optional<double> PerformanceModel::measured(starpu_perfmodel_arch* worker,
                                                 double estimate) const {
  for (const int away : {0, 1, -1, 2, -2, 3, -3}) {
    const int entry = TimeEstimate::class_of(estimate) + away;
    const double time = starpu_perfmodel_history_based_expected_perf(history_.get(), worker, entry);
    if (time > 0) return time * estimate / std::ldexp(1, entry);
  }
  return std::nullopt;
}

double PerformanceModel::expected(starpu_perfmodel_arch* worker, double estimate) const {
  if (const std::optional<double> time = measured(worker, estimate)) return *time;
  if (broader_ != nullptr) return broader_->expected(worker, estimate);
  constexpr double unit = PerformanceModels::speed_estimate;
  const std::optional<double> time =
      speed_ != nullptr ? speed_->measured(worker, unit) : std::nullopt;
  if (worker->devices[0].type == STARPU_CPU_WORKER) return estimate * time.value_or(unit) / unit;
  // Only a first guess for a GPU: launches cost more, and pixels less.
  return 20 + estimate * time.value_or(unit / 20) / unit;
}

void PerformanceModel::record(starpu_perfmodel_arch* worker, double estimate, double time) {
  int entry = TimeEstimate::class_of(estimate);
  starpu_task carrier{};
  starpu_task_init(&carrier);
  carrier.cl_arg = &entry;
  starpu_perfmodel_update_history(history_.get(), &carrier, worker, 0, 0,
                                  std::max(time, 0.1) * std::ldexp(1, entry) / estimate);
  starpu_task_clean(&carrier);
  has_changed_ = true;
  if (broader_ != nullptr) broader_->record(worker, estimate, time);
}

void PerformanceModel::save() {
  // StarPU aborts if it cannot write, and rewrites a file in place, under a lock that network file
  // systems may not have.
  std::error_code error;
  if (!has_changed_.exchange(false) || !has_room(PerformanceModels::directory())) return;
  const std::string mark = fmt::format("partial{}-", getpid());
  const std::string partial = mark + history_->symbol;
  const char* symbol = std::exchange(history_->symbol, partial.c_str());
  starpu_save_history_based_model(history_.get());
  history_->symbol = symbol;
  const fs::path written = file_of(partial);
  if (written.empty()) return;
  fs::rename(written, written.parent_path() / written.filename().string().substr(mark.size()),
             error);
}

void PerformanceModels::set_defaults() {
  setenv("STARPU_CALIBRATE_MINIMUM", "3", 0);
  // Tasks with one estimate differ by their content. Only a time far beyond that is a spike.
  setenv("STARPU_HISTORY_MAX_ERROR", "150", 0);
}

fs::path PerformanceModels::directory() {
  // StarPU tells it only as the first of some lines: "directory: <path>".
  std::array<char, 4200> line{};
  FILE* stream = fmemopen(line.data(), line.size() - 1, "w");
  ensure(stream != nullptr, "no stream could be opened in memory");
  starpu_perfmodel_directory(stream);
  std::fclose(stream);
  const std::string text = line.data();
  const std::size_t begin = text.find('<') + 1;
  fs::path found = text.substr(begin, text.find(">\n") - begin);
  std::error_code ignored;
  fs::create_directories(found, ignored);
  return found;
}

bool PerformanceModels::may_learn() { return !starpu_calibrate_is("0"); }

PerformanceModel& PerformanceModels::of(const std::string& codelet, const std::string& variant) {
  const std::string name = codelet + variant;
  if (const auto known = models_.find(name); known != models_.end()) return known->second;
  return models_.try_emplace(name, name, variant.empty() ? nullptr : &of(codelet), &of_speed())
      .first->second;
}

PerformanceModel& PerformanceModels::of_speed() {
  const std::string name = "speed of a worker";
  return models_.try_emplace(name, name).first->second;
}

starpu_perfmodel_arch* a_core() {
  return starpu_worker_get_perf_archtype(starpu_worker_get_by_type(STARPU_CPU_WORKER, 0),
                                         STARPU_NMAX_SCHED_CTXS);
}

void PerformanceModels::save_and_unload() {
  for (auto& [codelet, model] : models_) model.save();
  models_.clear();
}

void PerformanceModels::reset() {
  models_.clear();
  std::error_code error;
  for (const fs::directory_entry& file : fs::directory_iterator(directory(), error)) {
    if (file.path().filename().string().find(prefix) == std::string::npos) continue;
    fs::remove(file, error);
    if (error) {
      throw Error(fmt::format("{}: cannot be removed ({}); check its permissions",
                              file.path().string(), error.message()));
    }
  }
}

}  // namespace tilewave::detail
