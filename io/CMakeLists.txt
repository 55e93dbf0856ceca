tilewave_add_layer(io
  SOURCES
    annotations.cpp bad_tiles.cpp file.cpp gzip.cpp image_source.cpp jpeg.cpp limits.cpp
    memory_source.cpp
    nifti/header.cpp nifti/nifti_source.cpp openslide_source.cpp orientation.cpp
    outline.cpp output_file.cpp picture.cpp png.cpp safetensors.cpp save.cpp table_format.cpp
    text.cpp
    tiff/chunk_decoder.cpp tiff/directories.cpp tiff/directory_writer.cpp tiff/layout.cpp
    tiff/metadata.cpp tiff/page.cpp tiff/pyramid_writer.cpp tiff/tiff_source.cpp
    user_files.cpp volume_writer.cpp
  USES core
  LIBRARIES JPEG::JPEG PNG::PNG TIFF::TIFF tilewave_openslide PkgConfig::Deflate pugixml::pugixml
    nlohmann_json::nlohmann_json tilewave_nifti ZLIB::ZLIB)
