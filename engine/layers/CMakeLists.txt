set(sources
    attend.cpp attention.cpp convolution.cpp delta_rule.cpp experts.cpp feed_forward.cpp gated_delta.cpp
    latent_attention.cpp layer_embedding.cpp linear.cpp norm.cpp prefetch_tuner.cpp rope.cpp router.cpp workspace.cpp)
target_sources(parlor_engine PRIVATE ${sources})
# -O2 leaves their loops over a row scalar.
set_source_files_properties(${sources} TARGET_DIRECTORY parlor_engine PROPERTIES COMPILE_OPTIONS -O3)
