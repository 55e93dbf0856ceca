#include "tilewave/codelets/objects/labels.hpp"

#include <bit>

#include "tilewave/codelets/objects/kernels.hpp"
#include "tilewave/codelets/point/convert.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

const Operation from_labels_operation({
    .name = "objects-from-labels",
    .summary = "Makes an object of each value of a label image",
    .inputs = {grey_input("labels")},
    .cost = 1,
    .build = [](const Call& call) { return call.emit(ObjectsFromLabels()); },
    .cpu_only = "it lists runs of pixels, which only the CPU keeps",
});

const Operation labels_operation({
    .name = "labels-of",
    .inputs = {objects_input()},
    .cost = 0.05,
    .build =
        [](const Call& call) {
          if (!has_labels(Objects(call.input(0))))
            call.refuse("the objects are not from a label image");
          return call.emit(
              CompareObjects{{{"label", "", ColumnType::integer}},
                             {},
                             [](const PlacedObject& object, auto, std::span<double> row) {
                               row[0] = static_cast<double>(object.label);
                             }});
        },
    .cpu_only = no_pixels,
    .is_unlisted = true,
});

/// One kernel paints both types: a float as the integer that has its bits.
const Operation samples_operation({
    .name = "paint: samples",
    .inputs = {table_input()},
    .cost = 0.05,
    .build =
        [](const Call& call) {
          const bool is_real = Table(call.input(0)).column_info()[0].type == ColumnType::real;
          return call.emit(
              MapRows{{"sample"}, [is_real](std::span<const double> given, std::span<double> row) {
                        if (!is_real && std::abs(given[0]) > INT32_MAX)
                          throw Error("paint: a value is beyond int32; divide the column");
                        row[0] = is_real ? std::bit_cast<std::int32_t>(static_cast<float>(given[0]))
                                         : saturate<std::int32_t>(given[0]);
                        return true;
                      }});
        },
    .cpu_only = no_pixels,
    .is_unlisted = true,
});

const Operation paint_operation({
    .name = "paint",
    .inputs = {objects_input(), table_input()},
    .parameters = {type_choice.parameter(SampleType::int32)},
    .cost = 0.5,
    .build =
        [](const Call& call) {
          return call.emit(
              Paint{{type_choice.of(call)}, cpu::paint_id, bind_cuda<cuda::paint_ids>()});
        },
    .is_unlisted = true,
});

}  // namespace

Objects objects_from_labels(const Image& labels) {
  return Objects(from_labels_operation(
      {Node(labels.format().is_binary() ? cast(labels, SampleType::uint8) : labels)}));
}

Column labels_of(const Objects& objects) { return Table(labels_operation({objects}))["label"]; }

Image paint(const Column& column) {
  const SampleType type =
      column.info().type == ColumnType::real ? SampleType::float32 : SampleType::int32;
  return Image(
      paint_operation({objects_of(column.table()), samples_operation({tabulate({column})})},
                      {{"type", type_choice(type)}}));
}

}  // namespace tilewave
