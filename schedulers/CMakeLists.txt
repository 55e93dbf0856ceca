tilewave_add_layer(schedulers
  SOURCES box_partitions.cpp cost_map.cpp curve.cpp partition.cpp placement.cpp
  USES core)
