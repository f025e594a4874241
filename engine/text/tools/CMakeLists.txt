target_sources(parlor_engine PRIVATE call_parser.cpp call_reader.cpp syntax.cpp tool_turns.cpp toolbox.cpp)
