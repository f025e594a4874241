#include "app/history/history_files.h"

#include "app/history/bundle.h"
#include "app/history/chat_archive.h"
#include "app/history/jan.h"
#include "app/history/lm_studio.h"
#include "engine/base/error.h"

#include <QRegularExpression>

namespace parlor::app {
namespace {

/// The first megabyte of a file, to look for keys in.
class JsonStart {
public:
    JsonStart(const Bundle& bundle, const QString& file) : text_(bundle.startOf(file)) {}

    /// Within a string, the second quote would follow a backslash.
    bool has(const char* word) const { return text_.contains(u'"' + QString(word) + u'"'); }

    bool isForeignExport() const {
        const bool isChatGpt = has("mapping") && (has("current_node") || (has("author") && has("parent")));
        const bool isClaude = has("uuid") && (has("chat_messages") || (has("prompt_template") && has("docs")));
        const bool isLmStudio = has("messages") && (has("currentlySelected") || has("singleStep"));
        return !has("parlor-chat") && (isChatGpt || isClaude || isLmStudio);
    }

private:
    QString text_;
};

/// Other programs give their files the same names.
bool isJanThread(const Bundle& bundle, const QString& folder) {
    if (bundle.has(folder + janThreadFile)) {
        const JsonStart thread(bundle, folder + janThreadFile);
        if (thread.has("assistants") || (thread.has("object") && thread.has("thread")))
            return true;
    }
    if (!bundle.has(folder + janMessagesFile))
        return false;
    const JsonStart messages(bundle, folder + janMessagesFile);
    return messages.has("thread_id") && messages.has("role") && messages.has("content");
}

QStringList janThreadsIn(const Bundle& bundle) {
    if (isJanThread(bundle, {}))
        return {QString()};
    for (const char* parent : {"threads", "data/threads", ""}) {
        QStringList folders = bundle.foldersIn(parent);
        for (QString& folder : folders)
            folder += u'/';
        folders.removeIf([&](const QString& folder) {
            return !bundle.has(folder + janThreadFile) && !bundle.has(folder + janMessagesFile);
        });
        // One sound thread vouches for the damaged ones, which are then reported.
        if (std::ranges::any_of(folders, [&](const QString& folder) { return isJanThread(bundle, folder); }))
            return folders;
    }
    return {};
}

QStringList exportsIn(const Bundle& bundle) {
    static const QRegularExpression projects(R"(^(projects|(projects/)?[0-9a-f-]{36})\.json$)");
    static const QRegularExpression conversations(R"(^conversations([-_ ].*)?\.json$)");
    static const QRegularExpression ofLmStudio(QRegularExpression::escape(lmStudioEnding) + u'$');
    const QStringList top = bundle.filesIn({});
    QStringList named = (top + bundle.filesIn("projects")).filter(projects) + top.filter(conversations);
    const auto isExport = [&](const QString& file) { return JsonStart(bundle, file).isForeignExport(); };
    if (std::ranges::any_of(named.crbegin(), named.crend(), isExport))
        return named;
    // Only LM Studio's own folder is searched through, since any folder may have a stray chat deep inside.
    const bool isOwn = bundle.fullPath({}).endsWith("/conversations") || !top.filter(ofLmStudio).isEmpty();
    return bundle.filesBelow(isOwn ? "" : "conversations").filter(ofLmStudio);
}

} // namespace

HistoryFiles HistoryFiles::in(const Bundle& bundle) {
    const QString chosen = bundle.chosenFile();
    if (chosen.isEmpty() ? bundle.has(archiveManifestFile) : chosen == archiveManifestFile)
        return {.isArchive = true};
    if (chosen.isEmpty())
        return {.exports = exportsIn(bundle), .janThreads = janThreadsIn(bundle)};
    if ((chosen == janThreadFile || chosen == janMessagesFile) && isJanThread(bundle, {}))
        return {.janThreads = {QString()}};
    if (chosen.endsWith(lmStudioEnding) || JsonStart(bundle, chosen).isForeignExport())
        return {.exports = {chosen}};
    static const QRegularExpression listOfLinks(R"(^manifest-[0-9a-f-]{36}.*\.json$)");
    return {.isListOfLinks = chosen.contains(listOfLinks) && bundle.startOf(chosen).contains("conversations")};
}

bool holdsChats(const QString& path) try {
    const Bundle bundle(path);
    const QString chosen = bundle.chosenFile();
    const bool isJson = chosen.endsWith(".json", Qt::CaseInsensitive);
    if (!chosen.isEmpty() && !isJson && chosen != janMessagesFile)
        return false;
    if (!HistoryFiles::in(bundle).isEmpty())
        return true;
    if (!isJson)
        return false;
    const JsonStart start(bundle, chosen);
    return start.has("parlor-chat") || (start.has("role") && start.has("content"));
} catch (const Error&) {
    return false;
}

} // namespace parlor::app
