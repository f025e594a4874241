parlor_add_test(tokenizer REAL_MODEL)
