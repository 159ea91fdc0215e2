# A project of its own, built against an installed pautoml or, given PAUTOML_GIT, a fetched one.
cmake_minimum_required(VERSION 3.22)
project(pautoml_cpp_example LANGUAGES CXX)

if(PAUTOML_GIT)
  include(FetchContent)
  set(PAUTOML_LEARNERS OFF)
  FetchContent_Declare(pautoml GIT_REPOSITORY ${PAUTOML_GIT} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(pautoml)
else()
  find_package(pautoml 0.1 REQUIRED)
endif()

add_executable(neighbours neighbours.cpp)
target_compile_features(neighbours PRIVATE cxx_std_17)
target_link_libraries(neighbours PRIVATE pautoml::pautoml)
