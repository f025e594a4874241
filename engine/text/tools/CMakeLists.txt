target_sources(parlor_engine PRIVATE
    argument_types.cpp call_parser.cpp call_reader.cpp definitions.cpp literals.cpp syntax.cpp tool_turns.cpp
    toolbox.cpp)
