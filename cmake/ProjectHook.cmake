# Included before each project() of a build that `blackwell-build configure` set up. It applies the settings
# that no cache variable can carry without displacing the user's own flags.

foreach(_blackwell_build_file IN LISTS BLACKWELL_BUILD_USER_INCLUDE)
  include("${_blackwell_build_file}")
endforeach()

# include_guard() would also skip the user's files above.
get_property(_blackwell_build_hooked GLOBAL PROPERTY BLACKWELL_BUILD_HOOKED)
if(_blackwell_build_hooked)
  return()
endif()
set_property(GLOBAL PROPERTY BLACKWELL_BUILD_HOOKED TRUE)

include("${CMAKE_CURRENT_LIST_DIR}/AddToolchainFlags.cmake")
_blackwell_build_add_flags("${BLACKWELL_BUILD_LINKER_FLAGS}" "${BLACKWELL_BUILD_CUDA_FLAGS}")

# Some CMakes refuse `120f` in CMAKE_CUDA_ARCHITECTURES, but pass it on from a target's property. So every
# target that took the shortened list gets the whole one, and a target with a list of its own is left alone.
function(_blackwell_build_restore_list directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(architectures TARGET "${target}" PROPERTY CUDA_ARCHITECTURES)
    set(absent ${BLACKWELL_BUILD_LISTED})
    list(REMOVE_ITEM absent "" ${architectures})
    if(NOT absent)
      list(REMOVE_ITEM architectures ${BLACKWELL_BUILD_LISTED} ${BLACKWELL_BUILD_ARCHITECTURES})
      set_property(TARGET "${target}" PROPERTY CUDA_ARCHITECTURES ${BLACKWELL_BUILD_ARCHITECTURES} ${architectures})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _blackwell_build_restore_list("${child}")
  endforeach()
endfunction()

if(BLACKWELL_BUILD_LISTED)
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _blackwell_build_restore_list "${CMAKE_SOURCE_DIR}")
endif()

# Read here so that CMake does not call it unused.
set(_blackwell_build_hooked "${BLACKWELL_BUILD_ARCHITECTURES}")
