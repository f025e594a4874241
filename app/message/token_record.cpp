#include "app/message/token_record.h"

#include <QDataStream>
#include <QIODevice>

namespace parlor::app {
namespace {

void prepare(QDataStream& stream) {
    stream.setVersion(QDataStream::Qt_6_0);
    stream.setFloatingPointPrecision(QDataStream::SinglePrecision);
}

} // namespace

// QList's own operators find these by the namespace of their type.
static QDataStream& operator<<(QDataStream& out, const TokenChoice& choice) {
    return out << choice.token << choice.probability << choice.spelling;
}

static QDataStream& operator>>(QDataStream& in, TokenChoice& choice) {
    return in >> choice.token >> choice.probability >> choice.spelling;
}

static QDataStream& operator<<(QDataStream& out, const RatedToken& token) {
    return out << token.chosen << token.likeliest;
}

static QDataStream& operator>>(QDataStream& in, RatedToken& token) {
    return in >> token.chosen >> token.likeliest;
}

QList<TokenChoice> RatedToken::choices() const {
    return isDictated() || likeliest.contains(chosen) ? likeliest : likeliest + QList{chosen};
}

QByteArray TokenRecord::toBytes() const {
    constexpr int fastestCompression = 1;
    QByteArray fields;
    QDataStream out(&fields, QIODevice::WriteOnly);
    prepare(out);
    out << model << thinking.has_value() << thinking.value_or(false) << characters << prompt << tokens;
    return qCompress(fields, fastestCompression).prepend(formatVersion);
}

std::optional<TokenRecord> TokenRecord::fromBytes(const QByteArray& bytes) {
    if (!bytes.startsWith(formatVersion))
        return std::nullopt;
    QDataStream in(qUncompress(bytes.sliced(1)));
    prepare(in);
    TokenRecord record;
    bool wasTold = false;
    bool thinks = false;
    in >> record.model >> wasTold >> thinks >> record.characters >> record.prompt >> record.tokens;
    if (wasTold)
        record.thinking = thinks;
    return in.status() == QDataStream::Ok ? std::optional(record) : std::nullopt;
}

} // namespace parlor::app
