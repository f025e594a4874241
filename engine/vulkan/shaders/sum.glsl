// For a workgroup of 64, all of which must call it.

shared float partialSums[64];

#ifdef SUBGROUPS
float workgroupSum(float own) {
    own = subgroupAdd(own);
    if (gl_NumSubgroups == 1)
        return own;
    barrier();
    if (subgroupElect())
        partialSums[gl_SubgroupID] = own;
    barrier();
    float sum = 0;
    for (uint i = 0; i < gl_NumSubgroups; ++i)
        sum += partialSums[i];
    return sum;
}
#else
float workgroupSum(float own) {
    barrier();
    partialSums[gl_LocalInvocationID.x] = own;
    barrier();
    if (gl_LocalInvocationID.x % 8 == 0) {
        [[unroll]] for (uint i = 1; i < 8; ++i)
            own += partialSums[gl_LocalInvocationID.x + i];
        partialSums[gl_LocalInvocationID.x] = own;
    }
    barrier();
    float sum = 0;
    [[unroll]] for (uint i = 0; i < 64; i += 8)
        sum += partialSums[i];
    return sum;
}
#endif
