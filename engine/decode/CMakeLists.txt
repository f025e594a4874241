target_sources(parlor_engine PRIVATE draft_costs.cpp draft_model.cpp drafter.cpp ngrams.cpp recommended.cpp sampler.cpp)
# -O2 leaves its scan of the vocabulary scalar.
set_source_files_properties(sampler.cpp TARGET_DIRECTORY parlor_engine PROPERTIES COMPILE_OPTIONS -O3)

target_sources(parlor_engine PRIVATE constraint.cpp grammar.cpp matcher.cpp reply_grammar.cpp sorted_vocabulary.cpp)
add_subdirectory(schema)
