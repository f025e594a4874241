target_sources(parlor_engine PRIVATE
    constraint.cpp draft_costs.cpp draft_model.cpp drafter.cpp grammar.cpp logit_rules.cpp matcher.cpp ngrams.cpp
    json_schema.cpp recommended.cpp reply_grammar.cpp sampler.cpp sorted_vocabulary.cpp)
add_subdirectory(schema)

# -O2 leaves its scan of the vocabulary scalar.
set_source_files_properties(sampler.cpp TARGET_DIRECTORY parlor_engine PROPERTIES COMPILE_OPTIONS -O3)
