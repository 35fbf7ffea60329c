# Sets `result` to a command that starts the Python resolver. BLACKWELL_BUILD_PYTHON names its interpreter.
function(_blackwell_build_find_resolver result)
  # From site-packages/blackwell_build/cmake up to the environment's own interpreter.
  get_filename_component(packages "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../.." ABSOLUTE)
  get_filename_component(posix_prefix "${packages}/../../.." ABSOLUTE)
  get_filename_component(windows_prefix "${packages}/../.." ABSOLUTE)
  find_program(on_path NAMES python3 python NO_CACHE)

  foreach(python IN ITEMS "${BLACKWELL_BUILD_PYTHON}" "${posix_prefix}/bin/python" "${windows_prefix}/Scripts/python.exe"
                          "${Python_EXECUTABLE}" "${Python3_EXECUTABLE}" "${on_path}")
    if(EXISTS "${python}")
      execute_process(COMMAND "${python}" -P -c "import blackwell_build.cli"
                      RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
      if(NOT failed)
        set(${result} "${python}" -P -m blackwell_build PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
  message(FATAL_ERROR "No Python with blackwell-build was found. Name it with -DBLACKWELL_BUILD_PYTHON=PATH.")
endfunction()
