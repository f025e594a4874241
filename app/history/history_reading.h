#pragma once

#include "app/history/bundle.h"
#include "app/history/left_out.h"
#include "app/message/conversation.h"

namespace parlor::app {

/// Takes what an import reads, on the thread that reads it. Each function may throw Cancelled to end the import.
class HistorySink {
public:
    virtual ~HistorySink() = default;

    virtual void takeChat(Conversation chat) = 0;
    /// Returns the id that its chats are to have.
    virtual ProjectId takeProject(const Project& project) = 0;
    /// That of the chat that has not begun.
    virtual void takeUnsent(const ChatMessage& unsent) = 0;
    /// From 0 to 1.
    virtual void takeProgress(double share) = 0;
};

inline constexpr std::size_t mostChatsInImport = 1'000'000;
inline constexpr std::size_t mostProjectsInImport = 10'000;
/// Of one conversation from another app.
inline constexpr qsizetype mostForeignChatBytes = 256'000'000;

/// Throws an Error if it is past the limits, or not an object.
QJsonObject parseForeignJson(const QByteArray& text);

/// One import under way: what the readers of every app's files share.
class HistoryReading {
public:
    HistoryReading(const Bundle& bundle, HistorySink& sink, LeftOut& report, std::stop_token stop)
        : files(bundle), leftOut(report), sink_(sink), stop_(std::move(stop)) {}

    const Bundle& files;
    LeftOut& leftOut;

    /// If the work throws an Error, it is reported under that name and the import goes on.
    void attempt(LeftOut::Kind kind, const QString& name, const std::function<void()>& work);

    void bring(Conversation chat) { sink_.takeChat(std::move(chat)); }
    void bringUnsent(const ChatMessage& unsent) { sink_.takeUnsent(unsent); }
    ProjectId bring(const Project& project);
    /// 0 unless this import has brought it.
    ProjectId projectWith(const QString& uid) const { return projects_.value(uid); }

    /// A picture or a document among the files. One that is absent or unreadable is reported, and leaves its name.
    Attachments attach(const QString& name, const QString& file);
    Attachments attachBytes(const QString& name, const QByteArray& bytes);
    Attachment attachText(const QString& name, const QString& text) const;
    Attachment attachMissing(const QString& name);

    /// For the progress, in any one unit.
    void expect(qint64 amount) { expected_ += amount; }
    void advance(qint64 amount);

private:
    Attachments unlessUnreadable(const QString& name, const std::function<QByteArray()>& bytes);

    HistorySink& sink_;
    std::stop_token stop_;
    QHash<QString, ProjectId> projects_;
    /// The present chat's, by their files, since each edit of a message has them again.
    QHash<QString, Attachments> attached_;
    qint64 attachedBytes_ = 0;
    qint64 expected_ = 0;
    qint64 done_ = 0;
};

} // namespace parlor::app
