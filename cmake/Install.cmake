# Shared and static libraries, headers, the command, and CMake, pkg-config and Debian packages.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH libraries_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
if(APPLE)
  set(origin @loader_path)
else()
  set(origin $ORIGIN)
endif()

# Installs pautoml::ALIAS and pautoml::ALIAS_static. The static one names its dependencies (ARGN) as
# plain libraries, so that the package holds no path of the machine that built it.
function(pautoml_install_library name alias description requires)
  add_library(${name}_static STATIC $<TARGET_OBJECTS:${name}>)
  add_library(pautoml::${alias}_static ALIAS ${name}_static)
  set_target_properties(${name} PROPERTIES EXPORT_NAME ${alias} INSTALL_RPATH ${origin})
  set_target_properties(${name}_static PROPERTIES
    EXPORT_NAME ${alias}_static OUTPUT_NAME ${name} LINKER_LANGUAGE C)
  target_include_directories(${name}_static INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  if(requires)
    target_link_libraries(${name}_static INTERFACE ${requires}_static)
  endif()
  target_link_libraries(${name}_static INTERFACE ${ARGN})
  install(TARGETS ${name} ${name}_static EXPORT pautoml INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

  list(TRANSFORM ARGN PREPEND -l OUTPUT_VARIABLE private_flags)
  list(JOIN private_flags " " private_flags)
  configure_file(pkgconfig/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

pautoml_install_library(pautoml pautoml "${PROJECT_DESCRIPTION}" ""
  lapacke lapack blas z pthread m ${CMAKE_DL_LIBS})
if(PAUTOML_LEARNERS)
  pautoml_install_library(pautoml_learners learners "Default learners for pautoml" pautoml xgboost)
endif()
if(PAUTOML_COMMAND)
  set_target_properties(pautoml_command PROPERTIES INSTALL_RPATH ${origin}/${libraries_from_command})
  install(TARGETS pautoml_command)
endif()
install(DIRECTORY include/pautoml TYPE INCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pautoml)
install(EXPORT pautoml NAMESPACE pautoml:: FILE pautoml-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(pautoml-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/pautoml-config-version.cmake DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The pautoml maintainers")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
