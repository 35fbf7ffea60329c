# blackwell_build_set_architectures([GPUS <name>...] [ARCHITECTURES <entry>...] [MACHINES <file>...] [PORTABLE]
#                                   [FALLBACK none|family|forward] [EXACT] [ALLOW_JIT] [FORCE])
#
# Sets CMAKE_CUDA_ARCHITECTURES in the caller's scope to what `blackwell-build resolve` gives for the options of
# the same names. With no GPUs named, it takes the user's CMAKE_CUDA_ARCHITECTURES, then CUDAARCHS, then
# pyproject.toml, then the detected GPUs, then the portable list. An error finding stops the configure.
#
# Called before enable_language(CUDA), it also chooses the toolkit, which may be NVIDIA's wheels.
function(blackwell_build_set_architectures)
  cmake_parse_arguments(PARSE_ARGV 0 arg "PORTABLE;EXACT;ALLOW_JIT;FORCE" "FALLBACK" "GPUS;ARCHITECTURES;MACHINES")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "blackwell_build_set_architectures does not take: ${arg_UNPARSED_ARGUMENTS}")
  endif()

  list(TRANSFORM arg_GPUS PREPEND --gpu=)
  list(TRANSFORM arg_ARCHITECTURES PREPEND --arch=)
  list(TRANSFORM arg_FALLBACK PREPEND --fallback=)
  set(options "--cmake=${CMAKE_COMMAND}" ${arg_GPUS} ${arg_ARCHITECTURES} ${arg_FALLBACK})
  foreach(machine IN LISTS arg_MACHINES)
    get_filename_component(machine "${machine}" ABSOLUTE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${machine}")
    list(APPEND options "--machine=${machine}")
  endforeach()
  foreach(switch IN ITEMS PORTABLE EXACT ALLOW_JIT FORCE)
    if(arg_${switch})
      string(TOLOWER "--${switch}" option)
      string(REPLACE _ - option "${option}")
      list(APPEND options "${option}")
    endif()
  endforeach()

  # enable_language(CUDA) caches nvcc's default architecture under this description. Nobody asked for that.
  get_property(description CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  if(description STREQUAL "CUDA architectures" AND CMAKE_CUDA_ARCHITECTURES STREQUAL "$CACHE{CMAKE_CUDA_ARCHITECTURES}")
    set(CMAKE_CUDA_ARCHITECTURES "")
  endif()
  foreach(name IN ITEMS CMAKE_CUDA_ARCHITECTURES CMAKE_CUDA_COMPILER CMAKE_CUDA_HOST_COMPILER CMAKE_CUDA_FLAGS
                        CUDAToolkit_ROOT)
    string(REPLACE ";" "," value "${${name}}")
    list(APPEND options "--variable=${name}=${value}")
  endforeach()

  _blackwell_build_find_resolver(resolver)
  execute_process(COMMAND ${resolver} cmake-settings ${options} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                  RESULT_VARIABLE failed OUTPUT_VARIABLE settings)
  if(failed)
    message(FATAL_ERROR "blackwell-build found no CUDA settings that work; its findings are above.")
  endif()

  string(JSON architectures GET "${settings}" architectures)
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" PARENT_SCOPE)
  message(STATUS "CUDA architectures: ${architectures}")

  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT CUDA IN_LIST languages)
    foreach(name IN ITEMS CMAKE_CUDA_COMPILER CMAKE_CUDA_HOST_COMPILER CUDAToolkit_ROOT)
      string(JSON value ERROR_VARIABLE absent GET "${settings}" toolchain ${name})
      if(NOT absent)
        set(${name} "${value}" CACHE FILEPATH "Chosen by blackwell-build" FORCE)
      endif()
    endforeach()
  endif()
  string(JSON linker_flags GET "${settings}" linker_flags)
  string(JSON cuda_flags GET "${settings}" cuda_flags)
  _blackwell_build_add_flags("${linker_flags}" "${cuda_flags}")
endfunction()
