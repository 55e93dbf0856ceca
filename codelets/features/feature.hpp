#pragma once

#include "tilewave/graph/patterns/measure.hpp"

/// The registry of what can be measured of a nucleus. docs/features.md defines the built-in ones.
namespace tilewave {

/// Names of features, with commas between them. `basic` is always among them, and `full` stands for
/// all the built-in ones.
class Features {
 public:
  enum Set { basic, full };

  Features(Set set = basic)  // NOLINT(google-explicit-constructor)
      : Features(std::string(set == full ? "full" : "basic")) {}

  /// Throws a `UsageError` that lists the names.
  explicit Features(const std::string& list);

  /// In the order of their columns, without `basic`.
  const std::vector<std::string>& names() const { return names_; }
  bool has(const std::string& name) const;
  /// The same for every spelling of the same features.
  std::string text() const;

  friend bool operator==(const Features&, const Features&) = default;

 private:
  std::vector<std::string> names_;
};

/// What is there besides haematoxylin.
enum class SecondStain { eosin, dab };

struct MeasureOptions {
  Features features;
  SecondStain second_stain = SecondStain::eosin;
  /// The mean optical density of DAB from which a brown nucleus is positive.
  double dab_threshold = 0.25;
  /// In micrometres, or in full-resolution pixels if their size is unknown.
  double ring_width = 4;
};

struct FeatureDeclaration {
  std::string name;
  double cost = 1;  ///< As an operation's.
  /// Gives its columns, its kernel, and the images that this sees. `objects` describes the image
  /// that they lie in.
  std::function<MeasurePart(const ImageInfo& objects, const Image& image, const MeasureOptions&)>
      build;
};

/// Define one as a constant at namespace scope. `Features` can name it while it exists.
class Feature {
 public:
  using Functor = std::function<void(Object, const ConstView& image, std::span<double> row)>;

  explicit Feature(FeatureDeclaration declaration);
  /// From a function that fills an object's row. The view holds all the object's pixels, and tells
  /// where it lies by its box. It runs on several threads at once.
  Feature(std::string name, Columns columns, Functor functor);
  Feature(const Feature&) = delete;
  Feature& operator=(const Feature&) = delete;
  ~Feature();

  const FeatureDeclaration& declaration() const { return declaration_; }
  /// Tells it from an earlier one of the same name.
  Index serial() const { return serial_; }

 private:
  FeatureDeclaration declaration_;
  Index serial_;
};

/// Sorted by name.
std::vector<const Feature*> features();

/// Calls `visit(pixel)` with a pointer to the samples of each of the object's pixels.
template <class Sample, class Visit>
void for_each_pixel_of(Object object, const ConstView& image, Visit&& visit) {
  for (const Run& run : object) {
    const Sample* row = image.row<Sample>(run.y - image.box.begin.y);
    for (Index x = run.begin; x < run.end; ++x)
      visit(row + (x - image.box.begin.x) * image.format.channels);
  }
}

/// The columns of these features alone, of objects in a flat image. `join` adds them to others.
Table measure(const Objects& objects, const Image& image, const std::vector<const Feature*>& chosen,
              const MeasureOptions& options = {});

}  // namespace tilewave
