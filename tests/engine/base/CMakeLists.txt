parlor_add_test(base)
