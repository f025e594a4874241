#pragma once

#include <QProcess>

#include <memory>

namespace parlor::app {

/// The variables that programs need in order to run, and that hold no secret. PATH is not among them.
QProcessEnvironment plainEnvironment();

/// The program will get each argument as the text that it is. Throws an Error where the system cannot do that.
void setCommand(QProcess& process, const QString& program, const QStringList& arguments);

/// A child process and all that it starts. The system kills them when this is destroyed, or when this process ends in
/// whatever way. Ctrl+C does not reach them, and they inherit no open file but the standard three.
class ChildGroup {
public:
    /// Before the process is started. Throws an Error if the system has no room for it.
    explicit ChildGroup(QProcess& process);
    ~ChildGroup();

    /// Does nothing on Windows, which has no way to ask a program without a window.
    void askToEnd() const;

private:
    struct Members;

    std::unique_ptr<Members> members_;
};

} // namespace parlor::app
