file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  pautoml_compile_settings(bench_${name})
  target_link_libraries(bench_${name} PRIVATE pautoml::pautoml
    $<TARGET_NAME_IF_EXISTS:pautoml_learners>)
endforeach()
