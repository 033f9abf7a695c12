cmake_minimum_required(VERSION 3.25)
project(house_prices LANGUAGES CXX)

find_package(tabmlp REQUIRED)
add_executable(house_prices main.cpp)
target_link_libraries(house_prices PRIVATE tabmlp::tabmlp)
