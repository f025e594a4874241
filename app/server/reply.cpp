#include "app/server/reply.h"

#include <fmt/core.h>

#include <random>

namespace parlor::server {
namespace {

void extend(Piece& piece, const Piece& later) {
    piece.text += later.text;
    piece.tokens.insert(piece.tokens.end(), later.tokens.begin(), later.tokens.end());
}

} // namespace

void Usage::add(const Usage& other, bool isCopy) {
    replyTokens += other.replyTokens;
    thinkingTokens += other.thinkingTokens;
    draftedTokens += other.draftedTokens;
    acceptedTokens += other.acceptedTokens;
    writingSeconds += other.writingSeconds;
    if (isCopy)
        return;
    promptTokens += other.promptTokens;
    cachedTokens += other.cachedTokens;
    readingSeconds += other.readingSeconds;
}

void Reply::append(Reply later) {
    for (Piece& piece : later.pieces) {
        if (!pieces.empty() && piece.continues(pieces.back().kind))
            extend(pieces.back(), piece);
        else
            pieces.push_back(std::move(piece));
    }
    if (later.ending)
        ending = std::move(later.ending);
}

Piece Reply::joined(Piece::Kind kind) const {
    Piece all{kind};
    for (const Piece& piece : pieces)
        if (piece.kind == kind)
            extend(all, piece);
    return all;
}

std::string newId(std::string_view prefix) {
    std::random_device random;
    return fmt::format("{}{:08x}{:08x}{:08x}", prefix, random(), random(), random());
}

} // namespace parlor::server
