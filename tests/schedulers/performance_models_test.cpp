#include <starpu.h>

#include "core/engine_test.hpp"

namespace tilewave::detail {
namespace {

class Models : public WithEngine {
 protected:
  void SetUp() override {
    engine->ranks().together([] { policy.models.reset(); });
  }
  static void repeat(PerformanceModel& model, double estimate, double time) {
    for (int turn = 0; turn < 5; ++turn) model.record(core(), estimate, time);
  }
  static starpu_perfmodel_arch* core() {
    return starpu_worker_get_perf_archtype(starpu_worker_get_by_type(STARPU_CPU_WORKER, 0),
                                           STARPU_NMAX_SCHED_CTXS);
  }
};

TEST_F(Models, MeasurementsReplaceTheEstimateButASpikeDoesNot) {
  PerformanceModel model("a/b: c");
  EXPECT_EQ(model.expected(core(), 1000), 1000);
  repeat(model, 1000, 3000);
  model.record(core(), 1000, 1e6);
  EXPECT_NEAR(model.expected(core(), 1000), 3000, 1e-6);
  EXPECT_NEAR(model.expected(core(), 2500), 7500, 1e-6);
  EXPECT_EQ(model.expected(core(), 10), 10);
  repeat(model, 10, 40);
  EXPECT_NEAR(model.expected(core(), 10), 40, 1e-6);
}

TEST_F(Models, ACallThatIsNewStartsFromItsKindOrFromTheWorkersSpeed) {
  PerformanceModels& models = policy.models;
  repeat(models.of_speed(), 1024, 2048);
  EXPECT_NEAR(models.of("filter", ", radius 50").expected(core(), 1000), 2000, 1e-6);
  repeat(models.of("filter", ", radius 1"), 500, 1500);
  EXPECT_NEAR(models.of("filter", ", radius 50").expected(core(), 1000), 3000, 1e-6);
  repeat(models.of("filter", ", radius 50"), 500, 1000);
  EXPECT_NEAR(models.of("filter", ", radius 1").expected(core(), 500), 1500, 1e-6);
}

TEST_F(Models, RanksCanSaveAndLoadOneFileAllAtOnce) {
  const std::string name = std::string(300, 'x') + "+../.";
  for (int turn = 0; turn < 100; ++turn) {
    PerformanceModel model(name);
    EXPECT_TRUE(turn == 0 || model.measured(core(), 100));
    repeat(model, 100, 200);
    model.save();
  }
  engine->ranks().together(
      [&] { EXPECT_NEAR(PerformanceModel(name).expected(core(), 100), 200, 0.01); });
  engine->ranks().together([] { policy.models.reset(); });
  EXPECT_EQ(PerformanceModel(name).expected(core(), 100), 100);
}

}  // namespace
}  // namespace tilewave::detail
