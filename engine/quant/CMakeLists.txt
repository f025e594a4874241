target_sources(parlor_engine PRIVATE weight_type.cpp)
# The decoders feed OpenBLAS, and -O2 leaves their loops scalar.
set_source_files_properties(weight_type.cpp TARGET_DIRECTORY parlor_engine PROPERTIES COMPILE_OPTIONS -O3)
