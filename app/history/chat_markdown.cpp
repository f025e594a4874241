#include "app/history/chat_files.h"
#include "app/message/fenced.h"
#include "app/settings/chat_values.h"

namespace parlor::app {
namespace {

QString folded(const QString& summary, const QString& body) {
    return "<details><summary>" + summary.simplified().toHtmlEscaped() + "</summary>\n\n" + body + "\n\n</details>";
}

QString imageOf(const QString& name, const PictureFile& picture) {
    return QString("<img alt=\"%1\" src=\"%2\">").arg(name.simplified().toHtmlEscaped(), picture.dataUrl());
}

QString markdownOf(const Part& part) {
    return std::visit(Cases{[](const TextPart& text) { return text.text; },
                            [](const ThinkingPart& thinking) { return folded("Thinking", thinking.text); },
                            [](const Attachment& file) {
                                return file.isPicture() ? imageOf(file.name, file.picture)
                                                        : folded(file.name, fenced(file.promptText()));
                            },
                            [](const ToolUse& call) {
                                QString body = call.markdown();
                                for (const PictureFile& picture : call.pictures)
                                    body += "\n\n" + imageOf(call.name, picture);
                                return folded("Tool: " + call.shownName(), body);
                            }},
                      part);
}

} // namespace

QByteArray toMarkdown(const Conversation& chat) {
    QStringList blocks{"# " + chat.title};
    if (const QString prompt = systemPromptIn(chat.values); !prompt.isEmpty())
        blocks << "## System" << prompt;
    for (const ChatMessage& message : chat.branch(chat.leaf)) {
        const QString model = message.details.model;
        blocks << "## " + (message.isFromUser() ? "You" : model.isEmpty() ? "Assistant" : model);
        for (const Part& part : message.parts)
            blocks << markdownOf(part);
    }
    return blocks.join("\n\n").toUtf8() + '\n';
}

} // namespace parlor::app
