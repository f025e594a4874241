#pragma once

#include <QProcess>

namespace parlor::test {

/// A program in a pseudo-terminal of its own, in the C locale.
class Terminal {
public:
    Terminal(const QString& program, const QStringList& arguments);
    ~Terminal();

    void type(QByteArrayView keys);

    /// Reads up to the end of `text`, and returns what came since the last call; nothing if it never comes.
    std::string readThrough(std::string_view text);

    /// -1 if the program crashes or does not end.
    int exitStatus();

private:
    bool readSome();

    int ours_ = -1;
    QProcess process_;
    std::string unread_;
};

} // namespace parlor::test
