target_sources(parlor_engine PRIVATE cache.cpp cache_file.cpp key_value_cache.cpp recurrent_cache.cpp ring.cpp)

pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
target_link_libraries(parlor_engine PRIVATE PkgConfig::xxhash)
