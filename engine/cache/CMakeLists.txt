target_sources(parlor_engine PRIVATE cache.cpp key_value_cache.cpp recurrent_cache.cpp ring.cpp)
