tilewave_add_layer(graph
  SOURCES
    dag.cpp iterate.cpp node.cpp operation.cpp report.cpp runtime.cpp workflow.cpp
    planner/dot.cpp planner/fusion.cpp planner/phases.cpp planner/plan.cpp planner/settings.cpp
    lowering/collect.cpp lowering/column_tally.cpp lowering/component_summary.cpp
    lowering/component_tree.cpp lowering/components.cpp lowering/executor.cpp lowering/filter_draft.cpp lowering/fused.cpp
    lowering/fused_program.cpp lowering/gate.cpp lowering/gather_report.cpp lowering/ghost.cpp
    lowering/line_mesh.cpp lowering/line_slices.cpp lowering/line_step.cpp
    lowering/local_objects.cpp lowering/lower.cpp lowering/measure.cpp lowering/objects.cpp
    lowering/paint.cpp lowering/port.cpp lowering/reduce.cpp lowering/region_ledger.cpp
    lowering/region_numbers.cpp lowering/region_tree.cpp lowering/regions.cpp
    lowering/run_context.cpp lowering/shuffle.cpp
    lowering/source_reader.cpp lowering/summarise.cpp
    lowering/summarise_groups.cpp lowering/table_step.cpp lowering/tile_components.cpp
    lowering/tile_regions.cpp lowering/trace.cpp lowering/warp.cpp lowering/wavefront.cpp
    lowering/window.cpp lowering/write_packed_table.cpp lowering/write_pyramid.cpp
    lowering/write_table.cpp lowering/write_volume.cpp
  KERNELS lowering/components_cuda.cu
  USES core io schedulers
  LIBRARIES Boost::headers nlohmann_json::nlohmann_json)
