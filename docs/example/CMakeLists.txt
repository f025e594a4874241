cmake_minimum_required(VERSION 3.25)
project(Ask LANGUAGES CXX)

find_package(Parlor 0.1 REQUIRED)
add_executable(ask ask.cpp)
target_link_libraries(ask PRIVATE Parlor::Engine)
