tilewave_add_layer(graph
  USES core io schedulers
  LIBRARIES Boost::headers nlohmann_json::nlohmann_json)
