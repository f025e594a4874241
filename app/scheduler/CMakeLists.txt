# The scheduler and the models, under the window and parlor-cli. It is free of Qt.
add_library(parlor_scheduler STATIC)
parlor_add_sources(parlor_scheduler .)
target_link_libraries(parlor_scheduler PUBLIC parlor_engine PRIVATE PkgConfig::xxhash)
# It only waits for the engine.
parlor_optimise(-Og .)
