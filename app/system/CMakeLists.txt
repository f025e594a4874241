find_package(Qt6 6.4 REQUIRED COMPONENTS Core)

# What the window and parlor-cli both need of the system, beyond engine/base/system.
add_library(parlor_system STATIC)
parlor_add_sources(parlor_system .)
target_link_libraries(parlor_system PUBLIC parlor_engine Qt6::Core)
