cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

find_package(variate 0.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE variate::variate)
