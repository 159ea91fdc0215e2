# The core's dependencies. Generic names the switchable BLAS, so the host's system picks it.
if(NOT DEFINED BLA_VENDOR AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(BLA_VENDOR Generic)
endif()
find_package(BLAS REQUIRED)
find_package(LAPACK REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig)
find_path(PAUTOML_CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas REQUIRED)
find_path(PAUTOML_LAPACKE_INCLUDE_DIR lapacke.h PATH_SUFFIXES openblas REQUIRED)
find_library(PAUTOML_LAPACKE_LIBRARY NAMES lapacke openblas REQUIRED)

function(pautoml_link_linear_algebra target)
  target_include_directories(${target} SYSTEM PRIVATE
    ${PAUTOML_CBLAS_INCLUDE_DIR} ${PAUTOML_LAPACKE_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE ${PAUTOML_LAPACKE_LIBRARY} LAPACK::LAPACK BLAS::BLAS)
endfunction()
