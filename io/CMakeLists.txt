tilewave_add_layer(io EXCEPT ^parquet/module/
  USES core
  LIBRARIES JPEG::JPEG PNG::PNG TIFF::TIFF tilewave_openslide PkgConfig::Deflate pugixml::pugixml
    nlohmann_json::nlohmann_json tilewave_nifti ZLIB::ZLIB ICU::uc ${CSV_LIBRARY} PkgConfig::Exif
    PkgConfig::OpenJPEG PkgConfig::XXHash PkgConfig::Blosc PkgConfig::Zstd Boost::headers)
target_include_directories(tilewave_io SYSTEM PRIVATE ${RAPIDJSON_HEADERS})

add_library(tilewave_parquet MODULE parquet/module/encoder.cpp)
set_target_properties(tilewave_parquet PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${TILEWAVE_MODULES})
target_include_directories(tilewave_parquet PRIVATE ${PROJECT_BINARY_DIR}/include/io)
target_link_libraries(tilewave_parquet PRIVATE tilewave_arrow)
tilewave_set_warnings(tilewave_parquet)
