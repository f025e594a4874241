#pragma once

#include <QObject>
#include <QProcess>
#include <QtQml/qqmlregistration.h>

namespace parlor::app {

/// The user's menu entry and .gguf association for this copy of Parlor, if it was unpacked and not installed.
class MenuEntry : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_SINGLETON

    Q_PROPERTY(State state READ state NOTIFY changed)
    Q_PROPERTY(QString problem READ problem NOTIFY changed)

public:
    enum State {
        NotOurs, ///< A package manager or packaging/run looks after it. Also the state until the answer is known.
        Missing,
        Added,
    };
    Q_ENUM(State)

    explicit MenuEntry(QObject* parent = nullptr);
    ~MenuEntry() override;

    State state() const { return state_; }
    QString problem() const { return problem_; }
    Q_INVOKABLE void setAdded(bool added);

signals:
    void changed();

private:
    void run(const QString& command);
    void takeOutcome(bool succeeded);

    QProcess script_;
    State state_ = NotOurs;
    QString problem_;
};

} // namespace parlor::app
