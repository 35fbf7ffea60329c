cmake_minimum_required(VERSION 3.22)
project(fp4_demo LANGUAGES CXX)

find_package(BlackwellBuild REQUIRED)
blackwell_build_set_architectures()
enable_language(CUDA)
blackwell_build_add_kernels()

add_executable(fp4-demo main.cpp)
target_link_libraries(fp4-demo PRIVATE BlackwellBuild::kernels)

set_target_properties(fp4-demo PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
if(SKBUILD)
  set(CMAKE_INSTALL_BINDIR "${SKBUILD_SCRIPTS_DIR}")
  set(CMAKE_INSTALL_LIBDIR "${SKBUILD_DATA_DIR}/lib")
endif()
install(TARGETS fp4-demo blackwell_kernels)
