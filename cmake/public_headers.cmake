# Sets TILEWAVE_PUBLIC_ROOT to an include root with the headers that users include, and all that
# those include; and TILEWAVE_PUBLIC_HEADERS to their places in it.
set(TILEWAVE_PUBLIC_ROOT ${PROJECT_BINARY_DIR}/include/public)
set(TILEWAVE_PUBLIC_HEADERS "")
block(PROPAGATE TILEWAVE_PUBLIC_HEADERS)
  file(REMOVE_RECURSE ${TILEWAVE_PUBLIC_ROOT})
  set(waiting tilewave.hpp extend.hpp pathology.hpp opencv.hpp core/cuda/available.hpp
    core/cuda/launch.cuh)
  while(waiting)
    list(POP_FRONT waiting header)
    if(header IN_LIST TILEWAVE_PUBLIC_HEADERS)
      continue()
    endif()
    list(APPEND TILEWAVE_PUBLIC_HEADERS ${header})

    set(source ${PROJECT_SOURCE_DIR}/${header})
    if(NOT header MATCHES /)
      set(source ${PROJECT_SOURCE_DIR}/workflows/${header})
    endif()
    cmake_path(GET header PARENT_PATH folder)
    file(MAKE_DIRECTORY ${TILEWAVE_PUBLIC_ROOT}/tilewave/${folder})
    file(CREATE_LINK ${source} ${TILEWAVE_PUBLIC_ROOT}/tilewave/${header} SYMBOLIC)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})

    file(STRINGS ${source} included REGEX "^#include \"tilewave/")
    list(TRANSFORM included REPLACE "^#include \"tilewave/([^\"]*)\".*" "\\1")
    list(APPEND waiting ${included})
  endwhile()
endblock()
