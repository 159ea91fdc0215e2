find_package(PkgConfig REQUIRED)
pkg_check_modules(PAUTOML_CLI REQUIRED IMPORTED_TARGET jansson libmicrohttpd uchardet)
find_library(PAUTOML_CSV_LIBRARY csv REQUIRED)
find_package(Iconv REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(pautoml_command ${sources})
pautoml_compile_settings(pautoml_command)
set_target_properties(pautoml_command PROPERTIES OUTPUT_NAME pautoml)
target_include_directories(pautoml_command PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(pautoml_command PRIVATE pautoml_learners pautoml::pautoml
  PkgConfig::PAUTOML_CLI ${PAUTOML_CSV_LIBRARY} Iconv::Iconv ZLIB::ZLIB Threads::Threads)
