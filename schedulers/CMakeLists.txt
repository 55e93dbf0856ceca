tilewave_add_layer(schedulers
  SOURCES
    box_partitions.cpp cost_map.cpp curve.cpp line_pipeline.cpp line_slicing.cpp partition.cpp
    placement.cpp
  USES core)
