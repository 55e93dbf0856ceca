tilewave_add_layer(io
  USES core
  LIBRARIES JPEG::JPEG PNG::PNG TIFF::TIFF tilewave_openslide PkgConfig::Deflate pugixml::pugixml
    nlohmann_json::nlohmann_json tilewave_nifti ZLIB::ZLIB ICU::uc ${CSV_LIBRARY} PkgConfig::Exif
    PkgConfig::OpenJPEG PkgConfig::XXHash Boost::headers)
target_include_directories(tilewave_io SYSTEM PRIVATE ${RAPIDJSON_HEADERS})
