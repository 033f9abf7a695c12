# One libFuzzer program for each *_fuzz.cpp, in a build that is instrumented throughout
# (Debian: clang-19 and libclang-rt-19-dev):
#   CXX=clang++-19 CXXFLAGS="-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all" \
#     cmake -B build-fuzz -G Ninja -DTABMLP_TESTS=ON && ninja -C build-fuzz table_fuzz
#   build-fuzz/tests/fuzz/table_fuzz -dict=tests/fuzz/table.dict -max_total_time=600
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  file(GLOB fuzz_sources CONFIGURE_DEPENDS *_fuzz.cpp)
  foreach(source ${fuzz_sources})
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE tabmlp tabmlp_internal)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
