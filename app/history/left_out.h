#pragma once

#include <QCoreApplication>
#include <QMap>
#include <QStringList>

namespace parlor::app {

/// Counts and names what an import or an export could not keep as it was.
class LeftOut {
    Q_DECLARE_TR_FUNCTIONS(LeftOut)

public:
    enum Kind {
        UnreadableChat,
        UnreadableMessage,
        OversizedChat,
        EmptyChat,
        MissingFile,
        UnreadableFile,
        Recording,
        ToolResult,
        UnknownContent,
        HiddenMessage,
        Citation,
        LostPlace,
        ProjectLink,
        ProjectFile,
        MissingSource,
        Setting,
        OtherData,
    };

    /// The name is that of the chat, the file or the tool.
    void add(Kind kind, const QString& name, const QString& cause = {});
    qint64 count(Kind kind) const { return tallies_.value(kind).count; }
    bool isEmpty() const { return tallies_.isEmpty(); }
    /// A paragraph for each kind.
    QString description() const;

private:
    struct Tally {
        qint64 count = 0;
        QStringList names;
        bool hasMoreNames = false;
    };

    static QString headingOf(Kind kind);

    QMap<Kind, Tally> tallies_;
};

} // namespace parlor::app
