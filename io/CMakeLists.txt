tilewave_add_layer(io
  SOURCES
    annotations.cpp bad_tiles.cpp checked_levels.cpp directory_lock.cpp file.cpp file_stamp.cpp gzip.cpp
    image_source.cpp jpeg.cpp jpeg2000.cpp limits.cpp memory_source.cpp
    nifti/header.cpp nifti/nifti_source.cpp openslide/openslide_source.cpp
    openslide/dicom.cpp openslide/unread_parts.cpp orientation.cpp
    outline.cpp output_file.cpp picture.cpp png.cpp safetensors.cpp save.cpp signature.cpp
    slide_parts.cpp table_format.cpp
    text/array_file.cpp text/list_file.cpp text/number_style.cpp text/sheet.cpp text/text.cpp
    tiff/chunk_decoder.cpp tiff/directories.cpp tiff/directory_writer.cpp tiff/layout.cpp
    tiff/levels.cpp tiff/metadata.cpp tiff/ome.cpp tiff/page.cpp tiff/pyramid_writer.cpp
    tiff/scenes.cpp tiff/tiff_source.cpp volume_writer.cpp
  USES core
  LIBRARIES JPEG::JPEG PNG::PNG TIFF::TIFF tilewave_openslide PkgConfig::Deflate pugixml::pugixml
    nlohmann_json::nlohmann_json tilewave_nifti ZLIB::ZLIB ICU::uc ${CSV_LIBRARY} PkgConfig::Exif
    PkgConfig::OpenJPEG PkgConfig::XXHash Boost::headers)
target_include_directories(tilewave_io SYSTEM PRIVATE ${RAPIDJSON_HEADERS})
