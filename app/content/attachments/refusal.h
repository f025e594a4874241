#pragma once

#include "engine/base/error.h"

#include <QCoreApplication>

namespace parlor::app {

/// Why a file cannot be attached, and what to do instead.
class Refusal : public Error {
    Q_DECLARE_TR_FUNCTIONS(Refusal)

public:
    explicit Refusal(const QString& reason) : Error(reason.toStdString()) {}
};

/// Some two million tokens, which is more than any context holds.
constexpr qsizetype mostCharacters = 8'000'000;

inline void checkLength(qsizetype characters) {
    if (characters > mostCharacters)
        throw Refusal(Refusal::tr("It has more than %L1 characters. Attach a part of it.").arg(mostCharacters));
}

} // namespace parlor::app
