# One program for each folder: `ninja test_table` builds the tests of src/table.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
foreach(source ${test_sources})
  cmake_path(GET source PARENT_PATH folder)
  if(NOT TARGET test_${folder})
    add_executable(test_${folder})
    target_include_directories(test_${folder} PRIVATE .)
    target_compile_definitions(test_${folder} PRIVATE TABMLP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    # Optimising test code would cost more time than it saves.
    target_compile_options(test_${folder} PRIVATE -O0)
    target_link_libraries(test_${folder} PRIVATE tabmlp tabmlp_internal GTest::gmock GTest::gtest_main)
    add_test(NAME ${folder} COMMAND test_${folder})
  endif()
  target_sources(test_${folder} PRIVATE ${source})
endforeach()

target_link_libraries(test_cli PRIVATE tabmlp_cli)
add_subdirectory(fuzz)
