#include "app/system/child_program.h"
#include "app/tools/mcp/launch.h"
#include "app/tools/mcp/support.h"
#include "app/tools/mcp/transport.h"

#include <QDeadlineTimer>
#include <QProcess>
#include <QTimer>

namespace parlor::app::mcp {
namespace {

using namespace std::chrono_literals;

/// Of standard error within a minute. Reading a flood without end would keep a core busy.
constexpr qsizetype mostErrorBytes = 64 * megabyte;
/// In a row. Many servers print a greeting or a stray line where only messages belong.
constexpr int mostStrayLines = 1000;

class StdioTransport final : public Transport {
public:
    StdioTransport(Listener& listener, QObject* owner) : Transport(listener, owner) {}

    ~StdioTransport() override {
        constexpr int momentMs = 200;
        process_.disconnect(this);
        if (group_ && process_.state() != QProcess::NotRunning && !process_.waitForFinished(momentMs)) {
            group_->askToEnd();
            process_.waitForFinished(momentMs);
        }
        group_.reset();
        process_.waitForFinished(momentMs);
    }

    void start(const Entry& entry) {
        prepareLaunch(process_, entry);
        connect(&process_, &QProcess::readyReadStandardOutput, this, &StdioTransport::readOutput);
        connect(&process_, &QProcess::readyReadStandardError, this, &StdioTransport::readErrors);
        connect(&process_, &QProcess::finished, this, &StdioTransport::reportExit);
        // Queued, since start() itself may fail, before the listener knows of this object.
        connect(&process_, &QProcess::errorOccurred, this, &StdioTransport::reportError, Qt::QueuedConnection);
        process_.start();
    }

    void send(const Outgoing& message) override {
        if (process_.bytesToWrite() > mostMessageBytes)
            return giveUp(Text::tr("It does not read what it is sent."));
        if (process_.state() != QProcess::NotRunning)
            process_.write(message.body + '\n');
    }

    bool abandon(int /*id*/) override { return false; }

    QString clue() const override {
        const QByteArray stray = line_.isEmpty() ? strayLine_ : line_;
        if (!stray.isEmpty())
            return Text::tr("It wrote something that is not MCP: %1").arg(QString::fromUtf8(stray.left(200)));
        return {};
    }

private:
    void takeLeave() override {
        line_.clear();
        if (process_.state() == QProcess::NotRunning)
            return deleteLater();
        process_.closeWriteChannel();
        QTimer::singleShot(1s, this, [this] {
            group_->askToEnd();
            QTimer::singleShot(1s, this, [this] { group_.reset(); });
        });
    }

    void giveUp(const QString& cause) {
        if (listener_ != nullptr)
            listener_->close(cause);
    }

    void readOutput() {
        const QByteArray bytes = process_.readAllStandardOutput();
        for (qsizetype start = 0; start < bytes.size() && listener_ != nullptr;) {
            const qsizetype end = bytes.indexOf('\n', start);
            line_ += QByteArrayView(bytes).sliced(start, (end < 0 ? bytes.size() : end) - start);
            if (line_.size() > mostMessageBytes)
                return giveUp(messageTooLarge());
            if (end < 0)
                return;
            readLine(std::exchange(line_, {}).trimmed());
            start = end + 1;
        }
    }

    void readLine(const QByteArray& line) {
        if (!line.contains("\"jsonrpc\"") || !(line.startsWith('{') || line.startsWith("[{")))
            return noteStray(line);
        try {
            Json message = parseJson(Text::tr("Its message"), line);
            strayLines_ = 0;
            strayLine_.clear();
            listener_->receive(std::move(message));
        } catch (const Error& error) {
            giveUp(QString::fromUtf8(error.what()));
        }
    }

    void noteStray(const QByteArray& line) {
        if (!line.isEmpty()) {
            strayLine_ = line.left(1000);
            listener_->log(strayLine_ + '\n');
        }
        if (++strayLines_ > mostStrayLines)
            giveUp(Text::tr("It wrote more than %L1 lines that are not MCP.").arg(mostStrayLines));
    }

    void readErrors() {
        const QByteArray bytes = process_.readAllStandardError();
        if (listener_ == nullptr)
            return;
        listener_->log(bytes);
        hasLogged_ |= !bytes.isEmpty();
        if (minute_.hasExpired()) {
            minute_.setRemainingTime(1min);
            errorBytes_ = 0;
        }
        errorBytes_ += bytes.size();
        if (errorBytes_ > mostErrorBytes)
            giveUp(Text::tr("It flooded standard error, with more than %1 MB in a minute.")
                       .arg(mostErrorBytes / megabyte));
    }

    void reportExit(int status, QProcess::ExitStatus way) {
        if (listener_ == nullptr)
            return deleteLater();
        QStringList cause{way == QProcess::CrashExit ? Text::tr("It crashed, or was killed.")
                                                     : Text::tr("It ended with status %1.").arg(status),
                          clue()};
        // The cause is kept with a chat and given to a model, and the log may hold a secret.
        if (hasLogged_)
            cause << Text::tr("Its log may say why.");
        cause.removeAll(QString());
        giveUp(cause.join(u' '));
    }

    void reportError(QProcess::ProcessError error) {
        if (error != QProcess::FailedToStart)
            return;
        giveUp(Text::tr("%1 cannot be started: %2.").arg(process_.program(), process_.errorString()));
        deleteLater();
    }

    QProcess process_;
    std::unique_ptr<ChildGroup> group_ = std::make_unique<ChildGroup>(process_);
    QByteArray line_; ///< What has come of the next one.
    QByteArray strayLine_;
    int strayLines_ = 0;
    bool hasLogged_ = false;
    qsizetype errorBytes_ = 0;
    QDeadlineTimer minute_;
};

} // namespace

Transport* openStdio(const Entry& entry, Transport::Listener& listener, QObject* owner) {
    auto transport = std::make_unique<StdioTransport>(listener, owner);
    transport->start(entry);
    return transport.release();
}

} // namespace parlor::app::mcp
