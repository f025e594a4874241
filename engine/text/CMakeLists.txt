target_sources(parlor_engine PRIVATE detokenizer.cpp tokenizer.cpp)
add_subdirectory(tokenizers)

target_sources(parlor_engine PRIVATE chat_format.cpp prompt_layout.cpp reply_parser.cpp template_source.cpp turns.cpp)
add_subdirectory(jinja)

target_sources(parlor_engine PRIVATE infill.cpp)
add_subdirectory(tools)
