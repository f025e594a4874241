parlor_add_test(sampler)
