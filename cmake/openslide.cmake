# Makes the target tilewave_openslide, of OpenSlide 4. Sets TILEWAVE_OWN_OPENSLIDE if that is the one
# of tools/dev, which an installation must bring along.

# Not through pkg-config, which wants the development files of all that OpenSlide itself uses.
set(TILEWAVE_OPENSLIDE "" CACHE PATH "The prefix of an OpenSlide 4 of your own")
find_path(openslide_headers openslide.h HINTS ${TILEWAVE_OPENSLIDE}
  PATH_SUFFIXES include/openslide openslide REQUIRED NO_CACHE)
find_library(openslide_library openslide HINTS ${TILEWAVE_OPENSLIDE} PATH_SUFFIXES lib
  REQUIRED NO_CACHE)

file(STRINGS ${openslide_headers}/openslide.h since_version_4 REGEX "openslide_cache_create")
if(NOT since_version_4)
  if(TILEWAVE_OPENSLIDE)
    message(FATAL_ERROR "${TILEWAVE_OPENSLIDE} has no OpenSlide 4; leave TILEWAVE_OPENSLIDE empty")
  endif()
  # The older header still serves: version 4 has changed none of the functions that are used here.
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/tools/dev openslide
    OUTPUT_VARIABLE openslide_library OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(TILEWAVE_OWN_OPENSLIDE ${openslide_library})
endif()

add_library(tilewave_openslide INTERFACE IMPORTED)
target_include_directories(tilewave_openslide INTERFACE ${openslide_headers})
target_link_libraries(tilewave_openslide INTERFACE ${openslide_library})
