# It uses no other layer's include root, and so sees only their public headers.
tilewave_add_layer(workflows EXCEPT ^examples/
  LIBRARIES nlohmann_json::nlohmann_json Boost::headers tilewave_opencv)
target_include_directories(tilewave_workflows PUBLIC ${TILEWAVE_PUBLIC_ROOT})
target_include_directories(tilewave_workflows SYSTEM PRIVATE ${MUSTACHE_HEADERS})
