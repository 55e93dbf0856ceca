tilewave_add_layer(schedulers USES core LIBRARIES PkgConfig::StarPU)
