# XGBoost's own CMake package fails on Debian 12 unless its command-line tool is installed.
if(PKG_CONFIG_FOUND)
  pkg_check_modules(XGBOOST QUIET xgboost)
endif()
find_path(PAUTOML_XGBOOST_INCLUDE_DIR xgboost/c_api.h HINTS ${XGBOOST_INCLUDE_DIRS} REQUIRED)
find_library(PAUTOML_XGBOOST_LIBRARY xgboost HINTS ${XGBOOST_LIBRARY_DIRS} REQUIRED)

pautoml_library(pautoml_learners .)
add_library(pautoml::learners ALIAS pautoml_learners)
target_include_directories(pautoml_learners SYSTEM PRIVATE ${PAUTOML_XGBOOST_INCLUDE_DIR})
target_link_libraries(pautoml_learners PUBLIC pautoml::pautoml PRIVATE ${PAUTOML_XGBOOST_LIBRARY})

# Strict C11 forbids fused multiply-adds, which would halve the speed of the matrix products.
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  file(GLOB dense_sources CONFIGURE_DEPENDS dense/*.c)
  set_source_files_properties(${dense_sources} PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
endif()
