# Adds a toolchain's flags to every later target of the calling directory and those below it.
function(_blackwell_build_add_flags linker_flags cuda_flags)
  foreach(flag IN LISTS linker_flags)
    add_link_options("$<HOST_LINK:LINKER:${flag}>")
  endforeach()
  foreach(flag IN LISTS cuda_flags)
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${flag}>")
  endforeach()
endfunction()
