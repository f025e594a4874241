#pragma once

#include "engine/base/token.h"

#include <QList>
#include <QString>

#include <optional>

namespace parlor::app {

struct TokenChoice {
    Token token = 0;
    float probability = 0;
    QByteArray spelling; ///< UTF-8, which may be part of a character.

    bool operator==(const TokenChoice&) const = default;
};

struct RatedToken {
    TokenChoice chosen;
    QList<TokenChoice> likeliest = {};

    /// Parlor wrote it for the model, to end its thinking.
    bool isDictated() const { return likeliest.isEmpty(); }
    /// The likeliest, and then the chosen one if it is not among them.
    QList<TokenChoice> choices() const;

    bool operator==(const RatedToken&) const = default;
};

/// What a model read and wrote for one reply, spelt out so that it can be shown without the model.
struct TokenRecord {
    static constexpr char formatVersion = 1;
    static constexpr int alternatives = 5;

    QString model;                     ///< A path.
    std::optional<bool> thinking = {}; ///< What the template was told.
    QByteArray prompt = {};
    QList<RatedToken> tokens = {};
    /// The length of the reply's thinking and text when the last token was recorded.
    qint64 characters = 0;

    /// The version in one byte, and then the fields in QDataStream's Qt 6.0 form, through qCompress.
    QByteArray toBytes() const;
    /// Empty for any other version, and for damaged bytes.
    static std::optional<TokenRecord> fromBytes(const QByteArray& bytes);
};

} // namespace parlor::app
