#include "tilewave/graph/lowering/lower.hpp"

namespace tilewave::detail {
namespace {

class ReadStep final : public Step {
 public:
  ReadStep(const Site& where, const Read& read)
      : Step(where), read_(read), lent_(run.in_place(*read.source)) {
    supplies(site.output);
    variant = ", " + read.source->info().kind;
  }

 private:
  void submit(Index tile, const std::vector<Window>& /*windows*/) override {
    if (lent_ != nullptr) return site.output->put(tile, {.lent = lent_});
    Task task = task_for_part(tile);
    submit_pixels(task, *site.output, tile,
                  [this, part = wanted_part(tile)](TaskContext& context, const View& pixels) {
                    run.reader.read(*read_.source, read_.level, pixels.part(part), context);
                  });
  }

  const Read& read_;
  const ConstView* lent_;
};

class EndRoundStep final : public Step {
 public:
  explicit EndRoundStep(const Site& where) : Step(where) { supplies(site.output); }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    site.output->put(tile, windows[0].tile());
  }
};

}  // namespace

void lower(const Site& site, const Read& read, Schedule& schedule) {
  schedule.add<ReadStep>(site, read);
}

void lower(const Site& site, const EndRound& /*end*/, Schedule& schedule) {
  schedule.add<EndRoundStep>(site);
}

}  // namespace tilewave::detail
