find_package(Qt6 6.4 REQUIRED COMPONENTS Concurrent Network)
find_package(QCoro6 REQUIRED COMPONENTS Core)

# What the window and parlor-cli share of the model library.
add_library(parlor_library STATIC)
parlor_add_sources(parlor_library .)
target_link_libraries(parlor_library PUBLIC parlor_storage Qt6::Concurrent Qt6::Network QCoro6::Core)
