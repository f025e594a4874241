target_sources(parlor_engine PRIVATE
    chat_format.cpp detokenizer.cpp family_templates.cpp infill.cpp prompt_layout.cpp reply_parser.cpp
    model_tokenizer.cpp template_source.cpp tokenizer.cpp turns.cpp)
add_subdirectory(jinja)
add_subdirectory(tokenizers)
add_subdirectory(tools)
