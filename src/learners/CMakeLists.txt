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

function(pautoml_embed_prior task)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/prior/${task})
  file(GLOB sheets CONFIGURE_DEPENDS ${folder}/*.csv)
  add_custom_command(OUTPUT ${task}_prior.c
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${task}_prior.c -DFOLDER=${folder} "-DLAYERS=${ARGN}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/prior/embed.cmake
    DEPENDS ${sheets} prior/embed.cmake VERBATIM)
  target_sources(pautoml_learners PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${task}_prior.c)
endfunction()

# The search steers by the first layer unless another suits its objective better.
pautoml_embed_prior(classification relative_log_loss balanced_error)
pautoml_embed_prior(regression relative_rmse)
