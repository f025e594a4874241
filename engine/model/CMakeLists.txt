file(GLOB families CONFIGURE_DEPENDS families/*.cpp)
set(foreign_readers
    loading/foreign/eight_bit_floats.cpp
    loading/foreign/gptq.cpp
    loading/foreign/mlx.cpp
    loading/foreign/mxfp4.cpp)
# Their decoders feed OpenBLAS, and -O2 leaves their loops scalar.
set_source_files_properties(${foreign_readers} TARGET_DIRECTORY parlor_engine PROPERTIES COMPILE_OPTIONS -O3)
target_sources(parlor_engine PRIVATE
    forward.cpp
    loading/build_model.cpp
    loading/config.cpp
    loading/feed_forwards.cpp
    loading/foreign/parts.cpp
    loading/foreign_formats.cpp
    loading/mixers.cpp
    loading/packer.cpp
    loading/rope_config.cpp
    loading/tensor_reader.cpp
    loading/vision.cpp
    ${families}
    ${foreign_readers})
