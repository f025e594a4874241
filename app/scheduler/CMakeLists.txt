# The scheduler and the models, under the window and parlor-cli. It is free of Qt.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(parlor_scheduler STATIC ${sources})
target_link_libraries(parlor_scheduler PUBLIC parlor_engine PRIVATE PkgConfig::xxhash)
