tilewave_add_layer(schedulers SOURCES placement.cpp USES core)
