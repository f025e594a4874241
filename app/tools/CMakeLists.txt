find_package(Boost 1.74 CONFIG REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Network)
find_package(QCoro6 REQUIRED COMPONENTS Core)

# It only waits for the servers.
parlor_optimise(-Og mcp)

# The tools that a model may call, for the window and parlor-cli.
add_library(parlor_tools STATIC)
parlor_add_sources(parlor_tools .)
set_target_properties(parlor_tools PROPERTIES AUTOMOC ON)
target_link_libraries(parlor_tools PUBLIC parlor_pictures parlor_storage Qt6::Network QCoro6::Core PRIVATE Boost::headers)
