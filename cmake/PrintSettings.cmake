# Run with -P. Prints the variables NAMES as the toolchain files and initial-cache scripts FILES leave them.
foreach(_file IN LISTS BLACKWELL_BUILD_FILES)
  include("${_file}")
endforeach()
foreach(_name IN LISTS BLACKWELL_BUILD_NAMES)
  message("blackwell-build: ${_name}=${${_name}}")
endforeach()
