#include "tilewave/codelets/features/feature.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>
#include <map>
#include <mutex>

#include "tilewave/codelets/features/built_in.hpp"
#include "tilewave/io/text/text.hpp"

namespace tilewave {
namespace {

constexpr std::array full_set{"hull", "surroundings", "texture", "stains"};

struct Registry {
  std::mutex mutex;
  std::map<std::string, const Feature*> features;
  Index made = 0;
};

Registry& registry() {
  static Registry one;
  return one;
}

}  // namespace

Feature::Feature(FeatureDeclaration declaration) : declaration_(std::move(declaration)) {
  const std::string& name = declaration_.name;
  const std::lock_guard lock(registry().mutex);
  serial_ = ++registry().made;
  if (name.empty() || name == "full" || name.find_first_of(", ") != std::string::npos ||
      !registry().features.emplace(name, this).second)
    throw UsageError("a feature needs a name of its own, without commas or spaces, not '" + name +
                     "'");
}

Feature::Feature(std::string name, Columns columns, Functor functor)
    : Feature({std::move(name), 5,
               [columns = std::move(columns), functor = std::move(functor)](
                   const ImageInfo&, const Image& image, const MeasureOptions&) {
                 const auto kernel = [functor](Object object, std::span<const ConstView> images,
                                               std::span<double> row,
                                               Scratch&) { functor(object, images[0], row); };
                 return MeasurePart{{columns, kernel}, {image}};
               }}) {}

Feature::~Feature() {
  const std::lock_guard lock(registry().mutex);
  registry().features.erase(declaration_.name);
}

std::vector<const Feature*> features() {
  const std::lock_guard lock(registry().mutex);
  std::vector<const Feature*> all;
  for (const auto& [name, feature] : registry().features) all.push_back(feature);
  return all;
}

const Feature& detail::feature_named(const std::string& name) {
  std::vector<std::string> known{"full"};
  for (const Feature* feature : features()) {
    if (feature->declaration().name == name) return *feature;
    known.push_back(feature->declaration().name);
  }
  throw UsageError(
      fmt::format("features must be some of {}, not '{}'", fmt::join(known, ", "), name));
}

Features::Features(const std::string& list) {
  std::vector<std::string> given;
  boost::split(given, list, boost::is_any_of(","));
  for (std::string& name : given) name = trimmed(name);
  const auto is_given = [&](const std::string& name) {
    return std::find(given.begin(), given.end(), name) != given.end();
  };
  std::copy_if(full_set.begin(), full_set.end(), std::back_inserter(names_),
               [&](const char* name) { return is_given("full") || is_given(name); });
  for (const std::string& name : given) {
    if (name != "basic" && name != "full" && !has(name))
      names_.push_back(detail::feature_named(name).declaration().name);
  }
}

bool Features::has(const std::string& name) const {
  return std::find(names_.begin(), names_.end(), name) != names_.end();
}

std::string Features::text() const {
  if (names_.empty()) return "basic";
  if (std::equal(names_.begin(), names_.end(), full_set.begin(), full_set.end())) return "full";
  return fmt::format("{}", fmt::join(names_, ","));
}

Table detail::measure_features(const std::string& name, const Objects& objects, const Image& image,
                               const std::vector<const Feature*>& chosen,
                               const MeasureOptions& options) {
  ImageInfo info = objects.info();
  if (info.size.depth > 1)
    throw UsageError(name + ": features are of flat images; a volume takes plain measure");
  if (!info.mpp) info.mpp = image.info().mpp;
  std::vector<MeasurePart> parts;
  std::string details = fmt::format("{} {} {}", static_cast<int>(options.second_stain),
                                    options.dab_threshold, options.ring_width);
  double cost = 0;
  for (const Feature* feature : chosen) {
    parts.push_back(feature->declaration().build(info, image, options));
    details += fmt::format(" {}#{}", feature->declaration().name, feature->serial());
    cost += feature->declaration().cost;
  }
  return measure_together(name, details, cost, objects, parts);
}

Table measure(const Objects& objects, const Image& image, const std::vector<const Feature*>& chosen,
              const MeasureOptions& options) {
  return detail::measure_features("measure", objects, image, chosen, options);
}

}  // namespace tilewave
