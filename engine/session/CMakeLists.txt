target_sources(parlor_engine PRIVATE
    back_ends.cpp engine.cpp memory_budget.cpp model_file.cpp reader.cpp reply_text.cpp saving.cpp session.cpp
    speculating.cpp spreading.cpp starting.cpp stepping.cpp transcript.cpp tuning.cpp chat_template.cpp model_checks.cpp)
