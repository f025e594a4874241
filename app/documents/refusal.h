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

class EmptyFile : public Refusal {
public:
    EmptyFile() : Refusal(Refusal::tr("It is empty.")) {}
};

[[noreturn]] inline void refuseAsDamaged() {
    throw Refusal(Refusal::tr("It is damaged or incomplete. Download or save it again."));
}

/// The most that one part of an office file or a book, or one stream of a PDF, may unpack to.
constexpr qsizetype mostPartBytes = 100'000'000;

[[noreturn]] inline void refuseAsTooLarge(qsizetype mostBytes) {
    throw Refusal(Refusal::tr("It unpacks to more than %L1 MB. Attach a part of it.").arg(mostBytes / 1'000'000));
}

/// Some two million tokens, which is more than any context holds.
constexpr qsizetype mostCharacters = 8'000'000;

inline void checkLength(qsizetype characters) {
    if (characters > mostCharacters)
        throw Refusal(Refusal::tr("It has more than %L1 characters. Attach a part of it.").arg(mostCharacters));
}

} // namespace parlor::app
