# Each library comes from the system if it is there, and else from a pinned release.
include(FetchContent)

function(tabmlp_dependency package debian repository tag)
  find_package(${package} QUIET GLOBAL)
  if(${package}_FOUND)
    return()
  endif()
  message(STATUS "${package} is not installed; fetching ${repository} ${tag}.\n"
                 "   If that fails, run: sudo apt-get install ${debian}")
  FetchContent_Declare(${package} SYSTEM URL https://github.com/${repository}/archive/${tag}.tar.gz ${ARGN})
  FetchContent_MakeAvailable(${package})
endfunction()

foreach(extra HWY_ENABLE_CONTRIB HWY_ENABLE_EXAMPLES HWY_ENABLE_INSTALL HWY_ENABLE_TESTS INSTALL_GTEST)
  set(${extra} OFF CACHE INTERNAL "")
endforeach()

find_package(Threads REQUIRED)
find_package(Iconv REQUIRED)
find_package(ZLIB)
if(NOT ZLIB_FOUND)
  message(FATAL_ERROR "zlib is missing. Run: sudo apt-get install zlib1g-dev")
endif()

tabmlp_dependency(hwy libhwy-dev google/highway 1.0.3)
tabmlp_dependency(CLI11 libcli11-dev CLIUtils/CLI11 v2.1.2)
tabmlp_dependency(tomlplusplus libtomlplusplus-dev marzer/tomlplusplus v3.3.0)
tabmlp_dependency(nlohmann_json nlohmann-json3-dev nlohmann/json v3.11.2)
tabmlp_dependency(fmt libfmt-dev fmtlib/fmt 9.1.0)
tabmlp_dependency(FastFloat libfast-float-dev fastfloat/fast_float v3.9.0)
tabmlp_dependency(date libhowardhinnant-date-dev HowardHinnant/date v3.0.1)
if(NOT TARGET hwy::hwy)
  add_library(hwy::hwy ALIAS hwy)
endif()

# Debian's utf8proc has no CMake package.
find_library(UTF8PROC_LIBRARY utf8proc)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h)
if(UTF8PROC_LIBRARY AND UTF8PROC_INCLUDE_DIR)
  add_library(utf8proc UNKNOWN IMPORTED)
  set_target_properties(utf8proc PROPERTIES IMPORTED_LOCATION ${UTF8PROC_LIBRARY}
                                            INTERFACE_INCLUDE_DIRECTORIES ${UTF8PROC_INCLUDE_DIR})
else()
  tabmlp_dependency(utf8proc libutf8proc-dev JuliaStrings/utf8proc v2.8.0)
endif()

# Nor has protozero, which is headers alone.
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp)
if(NOT PROTOZERO_INCLUDE_DIR)
  tabmlp_dependency(protozero libprotozero-dev mapbox/protozero v1.7.1 SOURCE_SUBDIR include)
  FetchContent_GetProperties(protozero)
  set(PROTOZERO_INCLUDE_DIR ${protozero_SOURCE_DIR}/include)
endif()

# Eigen is headers alone too. It lives on GitLab, and its own build would add tests to ours.
find_path(EIGEN_INCLUDE_DIR Eigen/Dense PATH_SUFFIXES eigen3)
if(NOT EIGEN_INCLUDE_DIR)
  message(STATUS "Eigen is not installed; fetching it. If that fails, run: sudo apt-get install libeigen3-dev")
  FetchContent_Declare(eigen URL https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
                       SOURCE_SUBDIR Eigen)
  FetchContent_MakeAvailable(eigen)
  set(EIGEN_INCLUDE_DIR ${eigen_SOURCE_DIR})
endif()

if(TABMLP_TESTS)
  tabmlp_dependency(GTest "libgtest-dev libgmock-dev" google/googletest release-1.12.1)
endif()
