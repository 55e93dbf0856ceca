// Keeps the round, dark nuclei of a slide at 0.5 um, describes their surroundings, and scores them
// against reference labels. It is one graph, so each tile is decoded once.

#include <iostream>
#include <tilewave/tilewave.hpp>
namespace tw = tilewave;

int main(int argc, char** argv) {
  tw::Runtime runtime(argc, argv);
  tw::Workflow flow;
  const tw::Image slide = flow.read("slide.svs");
  const tw::Objects nuclei = tw::segment_by_network(slide).nuclei;
  const tw::Table shape = tw::measure(nuclei, tw::grey(slide));
  const tw::Objects round =
      tw::filter(nuclei, shape["circularity"] > 0.7 && shape["mean_intensity"] < 80);
  const tw::Table table = tw::join(shape, tw::neighbours(round, {.radius_um = 25}));
  flow.write(table, "round.csv");
  const auto groups = flow.summarise_by(table, table["neighbours_25um"] >= 3);
  const auto quality = flow.collect(
      tw::match(round, tw::objects_from_labels(flow.read("results/slide/labels.ome.tif"))));

  const tw::Report report = runtime.run(flow);
  runtime.on_first_rank([&] {
    for (const auto& [is_crowded, group] : groups.get())
      std::cout << (is_crowded != 0 ? "crowded: " : "sparse: ") << group["area_um2"].mean << '\n';
    std::cout << "F1: " << quality.get().f1 << "\ndecoded: " << report.decodes << '\n';
  });
}
