cmake_minimum_required(VERSION 3.16)
project(host C)

find_package(graphferry 99 QUIET)
if(graphferry_FOUND)
  message(FATAL_ERROR "a later major version was accepted")
endif()
find_package(graphferry 0.1 REQUIRED)

add_executable(shared host.c)
target_link_libraries(shared graphferry::graphferry)
add_executable(static host.c)
target_link_libraries(static graphferry::static)
