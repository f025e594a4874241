// Decodes a run of 32 weights of any type, from blocks as engine/quant lays them out. The type is a constant of the
// pipeline, so the driver keeps only its branch.

layout(constant_id = 0) const uint type = F32;
layout(constant_id = 1) const uint blockBytes = 128; // For a float type, a block is a run.
layout(constant_id = 2) const uint blockRuns = 1;

Words weights;
Words codebook; // The entries' levels, a signed byte each.

uint byteAt(uint at) {
    return weights.at[at >> 2] >> (at % 4 * 8) & 255;
}

uint shortAt(uint at) {
    return weights.at[at >> 2] >> (at % 4 * 8) & 65535;
}

float halfAt(uint at) {
    return unpackHalf2x16(shortAt(at)).x;
}

// Word i from that byte on. In blocks of whole words, every field that is read so starts one.
uint wordAt(uint at, uint i) {
    uint low = weights.at[(at >> 2) + i];
    if (blockBytes % 4 == 0)
        return low;
    uint shift = at % 4 * 8;
    return low >> shift | weights.at[(at >> 2) + i + 1] << 1 << (31 - shift);
}

uvec4 bytesOf(uint word) {
    return uvec4(word) >> uvec4(0, 8, 16, 24) & 255;
}

// Four weights, each of which is scale × code + offset. The scale and the offset hold for half a run at least.
struct Coded {
    uint codes; // A signed byte each.
    float scale;
    float offset;
};

// Functions, since Debian 12's compiler makes invalid code of such constants.
bool hasNegativeCodes() {
    uint own = type;
    return own == Q8_0 || (own >= IQ4_NL && own <= NVFP4) || (own >= IQ2_XXS && own <= IQ3_S) || own == A8_64;
}

bool hasScaleForEachHalf() {
    uint own = type;
    return own == Q6_K || own == Q2_K || own == Q3_K || own == NVFP4 || own == IQ1_M || own == IQ2_XS || own == IQ2_S;
}

vec4 numbersOf(Coded coded) {
    return hasNegativeCodes() ? signedBytes(coded.codes) : vec4(bytesOf(coded.codes));
}

Coded lessZero(uint codes, float scale, float zero) {
    return Coded(codes, scale, -zero * scale);
}

// Four codes of a run whose 16 bytes hold the first in their lower halves, and the others in their upper.
uint nibblesAt(uint at, uint quad) {
    return wordAt(at, quad % 4) >> (quad / 4 * 4) & 0x0F0F0F0F;
}

// Moves each of four bits to the bottom of its own byte.
uint spread(uint bits) {
    return (bits & 15) * 0x00204081 & 0x01010101;
}

// `table` has sixteen signed bytes.
uint levelsOf(uint codes, uvec4 table) {
    uvec4 code = bytesOf(codes);
    uvec4 words = uvec4(table[code.x >> 2], table[code.y >> 2], table[code.z >> 2], table[code.w >> 2]);
    return packBytes(words >> (code % 4 * 8));
}

const uvec4 nonLinearLevels = uvec4(0xBFAD9881u, 0xF6EADDCFu, 0x26190D01u, 0x71594535u);
const uvec4 doubledFp4Levels = uvec4(0x03020100u, 0x0C080604u, 0xFDFEFF00u, 0xF4F8FAFCu);

uint twoBitsAt(uint at, uint run, uint quad) {
    return wordAt(at + run / 4 * 32, quad) >> (run % 4 * 2) & 0x03030303;
}

float sixBitScale(uint low, uint high) {
    return float(int(low & 15 | (high & 3) << 4) - 32);
}

uint fieldAt(uint at, uint bits, uint index) {
    return byteAt(at + index * bits / 8) >> (index * bits % 8) & ((1u << bits) - 1);
}

float oddMultiple(float scale, uint groupScale) {
    return scale * float(2 * groupScale + 1);
}

uint withEighthSign(uint seven) {
    return seven & 127 | uint(bitCount(seven & 127) & 1) << 7;
}

// Word `index` of the code book, with the signs in the four lowest bits. No level is 0, so negating carries nothing.
Coded entryOf(float scale, uint index, uint signs) {
    return Coded((codebook.at[index] ^ spread(signs) * 255) + spread(signs), scale, 0);
}

// Its levels of −1, 0 and 1 are moved by an eighth.
Coded movedEntryOf(float scale, uint index, bool isDown) {
    uint raised = (codebook.at[index] & 0x03030303) + 0x01010101 & 0x03030303;
    return lessZero(8 * raised + (isDown ? 0 : 0x02020202), scale / 8, 9);
}

vec4 floatQuad(uint at, uint quad) {
    if (type == F32)
        return uintBitsToFloat(uvec4(wordAt(at, 4 * quad), wordAt(at, 4 * quad + 1), wordAt(at, 4 * quad + 2),
                                     wordAt(at, 4 * quad + 3)));
    uint first = wordAt(at, 2 * quad), second = wordAt(at, 2 * quad + 1);
    if (type == F16)
        return vec4(unpackHalf2x16(first), unpackHalf2x16(second));
    return uintBitsToFloat(uvec4(first << 16, first & 0xFFFF0000u, second << 16, second & 0xFFFF0000u));
}

Coded simpleQuad(uint at, uint quad) {
    float scale = halfAt(at);
    if (type == Q8_0)
        return Coded(wordAt(at + 2, quad), scale, 0);
    bool hasOffset = type == Q4_1 || type == Q5_1;
    bool hasFifthBit = type == Q5_0 || type == Q5_1;
    uint high = at + (hasOffset ? 4 : 2);
    uint codes = nibblesAt(high + (hasFifthBit ? 4 : 0), quad);
    if (hasFifthBit)
        codes |= spread(wordAt(high, 0) >> (4 * quad)) << 4;
    return hasOffset ? Coded(codes, scale, halfAt(at + 2)) : lessZero(codes, scale, hasFifthBit ? 16 : 8);
}

Coded kQuad(uint at, uint run, uint quad) {
    uint group = 2 * run + quad / 4;
    if (type == Q6_K) {
        uint low = wordAt(at + run / 4 * 64 + run % 2 * 32, quad) >> (run / 2 % 2 * 4) & 0x0F0F0F0F;
        float scale = halfAt(at + 208) * signedBytes(byteAt(at + 192 + group)).x;
        return lessZero(low | twoBitsAt(at + 128, run, quad) << 4, scale, 32);
    }
    if (type == Q2_K) {
        uint scales = byteAt(at + group);
        return Coded(twoBitsAt(at + 16, run, quad), halfAt(at + 80) * float(scales & 15),
                     -halfAt(at + 82) * float(scales >> 4));
    }
    if (type == Q3_K) {
        float scale = halfAt(at + 108) * sixBitScale(byteAt(at + 96 + group % 8) >> (group / 8 * 4),
                                                     byteAt(at + 104 + group % 4) >> (group / 4 * 2));
        return lessZero(twoBitsAt(at + 32, run, quad) | (wordAt(at, quad) >> run & 0x01010101) << 2, scale, 4);
    }
    uvec3 bits = uvec3(wordAt(at, 1), wordAt(at, 2), wordAt(at, 3)) >> (run % 4 * 8) & 255;
    uvec2 scaleAndMin = run < 4 ? bits.xy & 63 : uvec2(bits.z & 15, bits.z >> 4) | bits.xy >> 6 << 4;
    vec2 factors = unpackHalf2x16(wordAt(at, 0)) * vec2(scaleAndMin);
    uint codes = wordAt(at + (type == Q5_K ? 48 : 16) + run / 2 * 32, quad) >> (run % 2 * 4) & 0x0F0F0F0F;
    if (type == Q5_K)
        codes |= (wordAt(at + 16, quad) >> run & 0x01010101) << 4;
    return Coded(codes, factors.x, -factors.y);
}

Coded levelQuad(uint at, uint run, uint quad) {
    if (type == IQ4_NL)
        return Coded(levelsOf(nibblesAt(at + 2, quad), nonLinearLevels), halfAt(at), 0);
    if (type == IQ4_XS)
        return Coded(levelsOf(nibblesAt(at + 8 + 16 * run, quad), nonLinearLevels),
                     halfAt(at) * sixBitScale(fieldAt(at + 4, 4, run), fieldAt(at + 2, 2, run)), 0);
    if (type == MXFP4)
        return Coded(levelsOf(nibblesAt(at + 1, quad), doubledFp4Levels), uintBitsToFloat(byteAt(at) << 23) / 2, 0);
    uint group = 2 * run + quad / 4;
    uint bits = byteAt(at + group);
    // E4M3, halved. The least are worked out apart, since a device may take a half's denormals for 0.
    float scale = (bits & 120) == 0 ? float(bits & 7) / 1024 : unpackHalf2x16((bits & 127) << 7).x * 128;
    uint codes = wordAt(at + 4 + 8 * group, quad % 2) >> (quad / 2 % 2 * 4) & 0x0F0F0F0F;
    return Coded(levelsOf(codes, doubledFp4Levels), bits == 127 ? 0 : scale, 0);
}

Coded ternaryQuad(uint at, uint run, uint quad) {
    if (type == Q1_0)
        return lessZero(2 * spread(fieldAt(at + 2, 4, 8 * run + quad)), halfAt(at), 1);
    if (type == TQ2_0)
        return lessZero(twoBitsAt(at, run, quad), halfAt(at + 64), 1);
    if (type != TQ1_0)
        return lessZero(packBytes(uvec4(byteAt(at + 2 + 8 * run + quad)) >> uvec4(0, 2, 4, 6) & 3), halfAt(at), 1);
    uint weight = 32 * run + 4 * quad;
    uint first = weight < 160 ? 0 : weight < 240 ? 32 : 48;
    uint bytes = weight < 160 ? 32 : weight < 240 ? 16 : 4;
    uint place = weight - 5 * first;
    const uint powers[5] = uint[](1, 3, 9, 27, 81);
    uvec4 fractions = bytesOf(wordAt(at + first + place % bytes, 0)) * powers[place / bytes] & 255;
    return lessZero(packBytes(fractions * 3 >> 8), halfAt(at + 52), 1);
}

Coded codebookQuad(uint at, uint run, uint quad) {
    uint four = 8 * run + quad, eight = four / 2, upper = quad % 2;
    float scale = halfAt(at);
    if (type == IQ2_XXS || type == IQ3_XXS) {
        uint signsAndScale = wordAt(type == IQ2_XXS ? at + 6 + 8 * run : at + 66 + 4 * run, 0);
        uint index = type == IQ2_XXS ? 2 * byteAt(at + 2 + 8 * run + quad / 2) + upper : byteAt(at + 2 + four);
        return entryOf(oddMultiple(scale, signsAndScale >> 28) / (type == IQ2_XXS ? 8 : 4), index,
                       withEighthSign(signsAndScale >> (quad / 2 * 7)) >> (4 * upper));
    }
    if (type == IQ2_XS) {
        uint code = shortAt(at + 2 + 2 * eight);
        return entryOf(oddMultiple(scale, fieldAt(at + 66, 4, eight / 2)) / 8, 2 * (code & 511) + upper,
                       withEighthSign(code >> 9) >> (4 * upper));
    }
    if (type == IQ2_S)
        return entryOf(oddMultiple(scale, fieldAt(at + 74, 4, eight / 2)) / 8,
                       2 * (byteAt(at + 2 + eight) | fieldAt(at + 66, 2, eight) << 8) + upper,
                       fieldAt(at + 34, 4, four));
    if (type == IQ3_S)
        return entryOf(oddMultiple(scale, fieldAt(at + 106, 4, run)),
                       byteAt(at + 2 + four) | fieldAt(at + 66, 1, four) << 8, fieldAt(at + 74, 4, four));
    if (type == IQ1_S) {
        uint bits = shortAt(at + 34 + 2 * run);
        uint index = byteAt(at + 2 + eight) | (bits >> (quad / 2 * 3) & 7) << 8;
        return movedEntryOf(oddMultiple(scale, bits >> 12 & 7), 2 * index + upper, bits >> 15 != 0);
    }
    uint first = wordAt(at + 48, 0), second = wordAt(at + 48, 1);
    scale = unpackHalf2x16(first >> 12 & 15 | first >> 24 & 0xF0 | second >> 4 & 0xF00 | second >> 16 & 0xF000).x;
    uint high = fieldAt(at + 32, 4, eight);
    return movedEntryOf(oddMultiple(scale, shortAt(at + 48 + eight / 8 * 2) >> (eight / 2 % 4 * 3) & 7),
                        2 * (byteAt(at + eight) | (high & 7) << 8) + upper, high >> 3 != 0);
}

Coded affineQuad(uint at, uint run, uint quad) {
    uint first = wordAt(at, 0);
    bool isShort = type == A4_64_F16 || type == A4_64_BF16;
    vec2 scaleAndOffset = type == A4_64_F16 ? unpackHalf2x16(first)
                          : isShort         ? uintBitsToFloat(uvec2(first << 16, first & 0xFFFF0000u))
                                            : uintBitsToFloat(uvec2(first, wordAt(at, 1)));
    uint low = at + (isShort ? 4 : 8);
    float scale = scaleAndOffset.x, offset = scaleAndOffset.y;
    if (type == A8_64)
        return Coded(wordAt(low + 32 * run, quad) ^ 0x80808080u, scale, offset + 128 * scale);
    uvec4 codes = uvec4(wordAt(low + 16 * run, quad / 2) >> (quad % 2 * 16)) >> uvec4(0, 4, 8, 12) & 15;
    return Coded(packBytes(codes), scale, offset);
}

// Four of the weights of a run of the row that starts at that byte. Where a loop over a run's eight is unrolled, the
// compiler reads each word and works out each scale once.
Coded codedQuadOf(uint row, uint runInRow, uint quad) {
    uint at = row + runInRow / blockRuns * blockBytes;
    uint run = runInRow % blockRuns;
    if (type <= Q5_1)
        return simpleQuad(at, quad);
    if (type <= Q3_K)
        return kQuad(at, run, quad);
    if (type <= NVFP4)
        return levelQuad(at, run, quad);
    if (type <= TQ2_0)
        return ternaryQuad(at, run, quad);
    if (type <= IQ3_S)
        return codebookQuad(at, run, quad);
    return affineQuad(at, run, quad);
}

// The same as numbers, for the float types too.
vec4 quadOf(uint row, uint runInRow, uint quad) {
    if (type <= BF16)
        return floatQuad(row + runInRow * blockBytes, quad);
    Coded coded = codedQuadOf(row, runInRow, quad);
    return coded.scale * numbersOf(coded) + coded.offset;
}
