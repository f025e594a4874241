target_sources(parlor_engine PRIVATE detokenizer.cpp tokenizer.cpp)
add_subdirectory(tokenizers)
