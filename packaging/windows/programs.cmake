# Every program for Windows, tests too, gets the manifest and the icon.
enable_language(RC)
configure_file(${CMAKE_CURRENT_LIST_DIR}/parlor.rc.in parlor.rc @ONLY)
add_library(parlor_resources OBJECT ${PROJECT_BINARY_DIR}/parlor.rc)
target_sources(parlor_resources INTERFACE
    $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:$<TARGET_OBJECTS:parlor_resources>>)
link_libraries($<BUILD_INTERFACE:parlor_resources>)
# Each thread gets the stack that it has on Linux, for which the limits on nesting were chosen.
add_link_options(LINKER:--stack,8388608)
