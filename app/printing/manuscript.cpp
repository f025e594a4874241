#include "app/printing/manuscript.h"

#include "app/content/block_stream.h"
#include "app/content/maths/katex.h"
#include "app/content/maths/layout.h"
#include "app/settings/chat_values.h"

#include <QDateTime>
#include <QLocale>

namespace parlor::app {
namespace {

class ProseReader {
public:
    Prose read(const QString& text, bool markdown) {
        BlockStream stream(markdown);
        stream.append(text);
        Prose prose{stream.blocks(), CodeTokens(stream.blocks().size())};
        gaveUp_ = false;
        for (qsizetype i = 0; i < prose.blocks.size(); ++i) {
            Block& block = prose.blocks[i];
            typeset(block.runs);
            for (Runs& cell : block.cells)
                typeset(cell);
            if (!block.shape.language.isEmpty())
                colour(prose, i);
        }
        return prose;
    }

private:
    void colour(Prose& prose, qsizetype first) {
        const Blocks& blocks = prose.blocks;
        QStringList lines{blocks[first].code()};
        while (first + lines.size() < blocks.size() && blocks[first + lines.size()].continuesCode())
            lines << blocks[first + lines.size()].code();
        const CodeTokens tokens = highlighter_.run(blocks[first].shape.language, lines.join(u'\n'));
        std::copy_n(tokens.begin(), std::min(tokens.size(), lines.size()), prose.tokens.begin() + first);
    }

    void typeset(Runs& runs) {
        for (Run& run : runs) {
            if (run.latex.isEmpty() || !font_)
                continue;
            const std::pair<QString, bool> key(run.latex, run.style & Run::Displayed);
            if (!known_.contains(key) && !gaveUp_) {
                known_[key] = maths::Layout::typeset(*font_, katex_.parse(key.first), key.second);
                gaveUp_ = katex_.gaveUp();
            }
            run.typeset = known_.value(key);
        }
    }

    Highlighter highlighter_;
    maths::Katex katex_;
    std::unique_ptr<maths::Font> font_ = maths::Font::path().isEmpty() ? nullptr : std::make_unique<maths::Font>();
    QHash<std::pair<QString, bool>, maths::TypesetPointer> known_;
    /// As in the window, a text gets one formula that takes too long, and the rest stay as their source.
    bool gaveUp_ = false;
};

Turn::Piece pieceOf(Attachment file) {
    if (file.isPicture() && file.pictureSize().isEmpty())
        return NamedFile::ofDamagedPicture(file.name);
    if (file.isPicture())
        return NamedPicture{file.name, file.picture};
    // A count of tokens says nothing to a reader.
    file.tokens = 0;
    const bool cited = file.use == Attachment::Use::Excerpt;
    return NamedFile{cited ? Manuscript::tr("Source") : Manuscript::tr("Attached"), file.name.simplified(),
                     file.summary()};
}

Turn turnOf(const ChatMessage& message, ProseReader& reader) {
    const QString model = message.details.model.isEmpty() ? Manuscript::tr("Assistant") : message.details.model;
    Turn turn{message.isFromUser() ? Manuscript::tr("You") : model.simplified(), message.isFromUser()};
    for (const Part& part : message.parts) {
        std::visit(Cases{[&](const TextPart& words) { turn.pieces.append(reader.read(words.text, !turn.typed)); },
                         [&](const ThinkingPart& words) {
                             if (!words.text.trimmed().isEmpty())
                                 turn.pieces.append(
                                     Thinking{Manuscript::tr("Thinking"), reader.read(words.text, true)});
                         },
                         [&](const Attachment& file) { turn.pieces.append(pieceOf(file)); },
                         [&](const ToolUse& call) {
                             turn.pieces.append(Thinking{Manuscript::tr("Tool: %1").arg(call.shownName()),
                                                         reader.read(call.markdown(), true)});
                             for (const PictureFile& picture : call.pictures)
                                 turn.pieces.append(pieceOf(Attachment::from(call.name, picture)));
                         }},
                   part);
    }
    if (message.isUnfinished() || message.isPending())
        turn.pieces.append(
            Remark{(Manuscript::tr("This reply is unfinished.") + u' ' + message.details.error).simplified()});
    return turn;
}

QString datesOf(const Conversation& chat) {
    QStringList dates;
    for (const qint64 time : {chat.created, chat.updated}) {
        if (time > 0)
            dates << QLocale().toString(QDateTime::fromMSecsSinceEpoch(time).date());
    }
    dates.removeDuplicates();
    return dates.join(" – ");
}

} // namespace

NamedFile NamedFile::ofDamagedPicture(const QString& name) {
    return {Manuscript::tr("Attached"), name.simplified(), Manuscript::tr("Damaged picture")};
}

Manuscript Manuscript::of(const Conversation& chat) {
    Manuscript manuscript{chat.title.trimmed().isEmpty() ? tr("Chat") : chat.title.simplified(), datesOf(chat), {}};
    ProseReader reader;
    if (const QString prompt = systemPromptIn(chat.values); !prompt.trimmed().isEmpty())
        manuscript.turns.append({tr("System prompt"), true, {reader.read(prompt, false)}});
    for (const ChatMessage& message : chat.branch(chat.leaf))
        manuscript.turns << turnOf(message, reader);
    return manuscript;
}

} // namespace parlor::app
