#include "tilewave/workflows/nuclei/fluorescence/channels.hpp"

#include <fmt/ranges.h>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/text/text.hpp"

namespace tilewave::detail {
namespace {

using Test = std::function<bool(const std::string& name, int index)>;

/// The channels that pass the first test which any does.
std::vector<int> best_matches(const std::vector<std::string>& names,
                              const std::vector<Test>& tests) {
  std::vector<int> found;
  for (auto test = tests.begin(); test != tests.end() && found.empty(); ++test) {
    for (int index = 0; index < std::ssize(names); ++index) {
      if ((*test)(std::string(trimmed(names[index])), index)) found.push_back(index);
    }
  }
  return found;
}

/// An index comes first, since a channel may have a wavelength for its name.
std::vector<Test> tests_for(const std::string& given) {
  const auto folded = [](const std::string& text) {
    return lower_case(with_accents(text, Accents::composed));
  };
  return {[=](const std::string&, int index) { return given == std::to_string(index); },
          [=](const std::string& name, int) { return name == given; },
          [=](const std::string& name, int) { return folded(name) == folded(given); }};
}

std::vector<Test> tests_for_a_nuclear_stain() {
  return {[](const std::string& name, int) {
            return lower_case(name) == "dapi" || lower_case(name) == "hoechst";
          },
          [](const std::string& name, int) {
            return lower_case(name).find("dapi") != std::string::npos ||
                   lower_case(name).find("hoechst") != std::string::npos;
          }};
}

}  // namespace

std::vector<std::string> names_of_channels(const ImageInfo& image) {
  if (image.channel_names.empty() && image.format == rgb_format) return {"red", "green", "blue"};
  std::vector<std::string> names = image.channel_names;
  while (std::ssize(names) < image.format.channels)
    names.push_back(fmt::format("channel_{}", names.size()));
  return names;
}

std::optional<int> find_nuclear_channel(const SourceInfo& slide, const NucleiOptions& options) {
  const std::vector<std::string> names = names_of_channels(slide.levels[0]);
  const std::optional<ChannelChoice>& given = options.nuclear_channel;
  const std::vector<int> found = best_matches(
      names, given ? tests_for(std::string(trimmed(given->text()))) : tests_for_a_nuclear_stain());
  if (found.size() == 1) return found[0];
  if (found.empty() && !given) return std::nullopt;
  fail_on(slide.path,
          found.empty() ? "it has no channel " + given->text()
                        : fmt::format("its channels {} may each be the nuclear one",
                                      fmt::join(found, " and ")),
          fmt::format("give --nuclear-channel an index from 0, or one of the names {}",
                      fmt::join(names, ", ")));
}

void adapt_to_fluorescence(const std::filesystem::path& slide, NucleiOptions& options) {
  const auto require = [&](bool holds, const std::string& what) {
    if (!holds)
      fail_on(slide, "it is fluorescence, but " + what + " is for bright-field", "leave that out");
  };
  const NucleiMethod method = options.chosen_method();
  require(method == NucleiMethod::learned || method == NucleiMethod::labels,
          "--method " + name_of(method));
  require(!options.stated_stain(), "--stains");
  require(options.normalisation == Normalisation::none, "--normalize");
  const Features& features = options.measure.features;
  for (const std::string name : {"surroundings", "stains"})
    require(features == Features::full || !features.has(name), "the feature " + name);
  if (method == NucleiMethod::learned && options.learned.model.hash() == nuclei_model().hash())
    options.learned.model = fluorescence_model();
}

}  // namespace tilewave::detail
