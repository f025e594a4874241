#pragma once

#include "app/replies/prompt.h"

#include <QCoreApplication>

namespace parlor::app {

class Speeds;

/// A message that does not fit in the context, and the ways to send it all the same.
struct Oversize {
    Q_DECLARE_TR_FUNCTIONS(Oversize)

public:
    enum Way { LargerContext, Passages, Instalments };

    int documentTokens = 0;
    int textTokens = 0;
    int systemTokens = 0;
    int earlierTokens = 0; ///< Of the chat, which a new context reads again.
    int context = 0;
    int longestContext = 0; ///< What the model was trained for.
    bool hasQuestion = false;
    QString largerCost = {}; ///< The memory that largerContext() takes, in words.

    bool fits() const { return room().left() >= documentTokens; }
    Room room() const { return {context, textTokens + systemTokens}; }
    /// With room for a reply.
    int largerContext() const;

    QString warning(const Speeds& speeds) const;
    /// By Way, each with a `title`, a `detail`, a predicted `time` and whether it is `possible`.
    QVariantList ways(const Speeds& speeds) const;
};

} // namespace parlor::app
