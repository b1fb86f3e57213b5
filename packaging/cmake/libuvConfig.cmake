# find_package(libuv) gives libuv::uv, the shared library, and libuv::uv_a, the static one.

if(TARGET libuv::uv)
  return()
endif()

get_filename_component(_uvite_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

# Without the rpath, an installed program would start on the system's libuv.so.1 and say nothing.
add_library(libuv::uv SHARED IMPORTED)
set_target_properties(libuv::uv PROPERTIES
  IMPORTED_LOCATION "${_uvite_prefix}/lib/libuv.so.1.0.0"
  IMPORTED_SONAME libuv.so.1
  INTERFACE_INCLUDE_DIRECTORIES "${_uvite_prefix}/include"
  INTERFACE_LINK_OPTIONS "LINKER:-rpath,${_uvite_prefix}/lib"
  INTERFACE_LINK_LIBRARIES "pthread;dl")

add_library(libuv::uv_a STATIC IMPORTED)
set_target_properties(libuv::uv_a PROPERTIES
  IMPORTED_LOCATION "${_uvite_prefix}/lib/libuv.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_uvite_prefix}/include"
  INTERFACE_LINK_LIBRARIES "pthread;dl;m")

unset(_uvite_prefix)
