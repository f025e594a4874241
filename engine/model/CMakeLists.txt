file(GLOB families CONFIGURE_DEPENDS families/*.cpp)
target_sources(parlor_engine PRIVATE
    forward.cpp
    loading/build_model.cpp
    loading/config.cpp
    loading/feed_forwards.cpp
    loading/foreign_formats.cpp
    loading/mixers.cpp
    loading/packer.cpp
    loading/rope_config.cpp
    loading/tensor_reader.cpp
    ${families})
