#pragma once

#include "app/pictures/picture_file.h"

#include <QJsonObject>
#include <QObject>

namespace parlor::app {

/// A model's call of a tool, and what came of it.
struct ToolUse {
    Q_GADGET
    Q_PROPERTY(int number MEMBER number CONSTANT)
    Q_PROPERTY(QString name READ shownName CONSTANT)
    Q_PROPERTY(QString server MEMBER server CONSTANT)
    Q_PROPERTY(QString arguments READ shownArguments CONSTANT)
    Q_PROPERTY(QString state READ stateName CONSTANT)
    Q_PROPERTY(QString outcome READ outcome CONSTANT)
    Q_PROPERTY(QString result MEMBER result CONSTANT)
    Q_PROPERTY(double progress MEMBER progress CONSTANT)
    Q_PROPERTY(QVariantList pictures READ pictureVariants CONSTANT)

public:
    enum class State {
        Waiting,
        Asking, ///< For the user's consent.
        Running,
        Done,
        Failed,
        Denied,
        Skipped,     ///< The reply ended before it was run.
        Interrupted, ///< The reply ended while it ran.
    };

    int number = 0; ///< Among its reply's calls, from 1.
    int round = 0;  ///< From 1. The calls of one round were written together.
    QString id = {};
    QString name = {};      ///< As the model knows it.
    QString server = {};    ///< Empty for a tool that is built in.
    QString arguments = {}; ///< JSON, exactly as it is sent.
    State state = State::Waiting;
    QString result = {};    ///< As the model is given it.
    qint64 wholeLength = 0; ///< The characters that the result had, if it was shortened.
    QList<PictureFile> pictures = {};
    // These are not stored.
    int pictureTokens = 0;
    double progress = -1; ///< This and the next are as in ToolProgress.
    QString progressText = {};

    bool isOpen() const { return state == State::Waiting || state == State::Asking || state == State::Running; }
    /// Ends one that is open, so that it is never run.
    void close();

    /// These two hide nothing from whoever is asked for consent.
    QString shownName() const;
    QString shownArguments() const;
    QString stateName() const;
    /// Such as "denied", for the user. Empty if it went well and is whole.
    QString outcome() const;
    /// With a sentence for each way in which there is none.
    QString resultForModel() const;
    /// The arguments and the result, fenced.
    QString markdown() const;
    /// As Attachments, for QML.
    QVariantList pictureVariants() const;

    /// All but the name, the result and the pictures.
    QJsonObject details() const;
    /// What was stored is never open.
    static ToolUse from(const QString& name, const QString& result, const QJsonObject& details);

    bool operator==(const ToolUse&) const = default;
};

} // namespace parlor::app
