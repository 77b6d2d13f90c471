# Uses a vendored pair. In the cusass checkout, first: make vendor DEST=THIS_FOLDER/cusass ARCHS=sm90a
cmake_minimum_required(VERSION 3.13)
project(example C)

add_library(cusass STATIC cusass/cusass.c)
target_compile_features(cusass PUBLIC c_std_11)
target_include_directories(cusass PUBLIC cusass)

add_executable(example main.c)
target_link_libraries(example PRIVATE cusass)
