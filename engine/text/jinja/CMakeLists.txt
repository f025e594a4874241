target_sources(parlor_engine PRIVATE budget.cpp evaluator.cpp expression_parser.cpp filters.cpp functions.cpp json.cpp
    lexer.cpp methods.cpp objects.cpp operators.cpp parser.cpp printing.cpp strings.cpp tests.cpp text.cpp value.cpp)
