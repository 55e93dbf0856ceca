// How sensitive a recipe is to two of its parameters, against reference labels. The variants are
// one graph, so the image is decoded once, and the stages before a parameter are shared.

#include <iostream>
#include <tilewave/tilewave.hpp>

namespace tw = tilewave;

int main(int argc, char** argv) try {
  if (argc != 3) throw tw::UsageError("usage: sweep_scores RGB LABELS");
  tw::Runtime runtime(argc, argv);
  tw::Workflow flow;
  const tw::Objects truth =
      tw::objects_from_labels(flow.read(argv[2], {.open = {.stored_values = true}}));
  std::map<std::pair<int, int>, tw::TypedResult<tw::Match>> variants;
  for (const int threshold : {30, 60, 90}) {
    for (const int depth : {1, 4}) {
      const tw::Image peaks =
          tw::top_hat(tw::invert(tw::channel(flow.read(argv[1]), 0)), tw::octagon(15));
      const tw::Objects nuclei = tw::split_touching(tw::fill_holes(peaks > threshold), depth);
      variants.emplace(
          std::pair(threshold, depth),
          flow.collect(tw::match(tw::filter_by_area(nuclei, {.at_least = 20}), truth)));
    }
  }
  const tw::Report report = runtime.run(flow);
  runtime.on_first_rank([&] {
    std::cout << "threshold,depth,f1,pq,aji,dice\n";
    for (const auto& [parameters, result] : variants) {
      const tw::Scores scores = result.get();
      std::cout << parameters.first << ',' << parameters.second << ',' << scores.f1 << ','
                << scores.pq << ',' << scores.aji << ',' << scores.dice << '\n';
    }
    std::cerr << report.decodes << " stored tiles were decoded\n";
  });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
