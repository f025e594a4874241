find_package(Qt6 6.4 REQUIRED COMPONENTS Gui)

# Picture files, for the window, the API and parlor-cli. They need no display.
add_library(parlor_pictures STATIC)
parlor_add_sources(parlor_pictures .)
target_link_libraries(parlor_pictures PUBLIC parlor_engine Qt6::Gui)
