#pragma once

#include "app/content/block.h"
#include "app/content/highlighter.h"
#include "app/message/conversation.h"

#include <QCoreApplication>

namespace parlor::app {

/// A text as the window reads it, with its formulas typeset.
struct Prose {
    Blocks blocks;
    /// For each block, and empty unless it is code.
    CodeTokens tokens;
};

struct Thinking {
    QString label;
    Prose prose;
};

/// An attached document, or an excerpt that a reply was given.
struct NamedFile {
    QString label;
    QString name;
    QString summary;

    static NamedFile ofDamagedPicture(const QString& name);
};

struct NamedPicture {
    QString name;
    PictureFile file;
};

struct Remark {
    QString text;
};

/// A message, or the system prompt.
struct Turn {
    using Piece = std::variant<Prose, Thinking, NamedFile, NamedPicture, Remark>;

    QString speaker;
    /// Whether a person wrote it.
    bool typed = false;
    QList<Piece> pieces = {};
};

/// All that is printed of a chat, in whichever format.
struct Manuscript {
    Q_DECLARE_TR_FUNCTIONS(Manuscript)

public:
    /// The branch in view. It runs scripts of its own, so it suits any QThread and never holds up the window's.
    static Manuscript of(const Conversation& chat);

    QString title;
    /// Empty for a chat that was never stored.
    QString date;
    QList<Turn> turns;
};

} // namespace parlor::app
