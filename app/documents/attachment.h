#pragma once

#include "app/documents/omissions.h"
#include "app/pictures/picture_file.h"
#include "engine/text/message.h"

#include <QJsonObject>
#include <QObject>

#include <optional>

namespace parlor::app {

/// The text of a file that goes with a message, or a picture. The file itself is never needed again.
struct Attachment {
    Q_GADGET
    Q_PROPERTY(QString name MEMBER name CONSTANT)
    Q_PROPERTY(bool isPicture READ isPicture CONSTANT)
    Q_PROPERTY(QSize pictureSize READ pictureSize CONSTANT)
    Q_PROPERTY(int pageCount MEMBER pageCount CONSTANT)
    Q_PROPERTY(QString pages MEMBER pages CONSTANT)
    Q_PROPERTY(int instalment MEMBER instalment CONSTANT)
    Q_PROPERTY(bool searched READ isSearched CONSTANT)
    Q_PROPERTY(QString summary READ summary CONSTANT)
    Q_PROPERTY(QString caution READ caution CONSTANT)
    Q_PROPERTY(QString leftOut READ leftOut CONSTANT)

public:
    static constexpr QChar pageBreak = u'\f';

    /// How it reaches the model.
    enum class Use {
        Whole,
        Passages,    ///< Those that match each question.
        Instalments, ///< Each in a reply of its own; later questions get passages.
        Excerpt,     ///< It belongs to a reply, and holds the passages or instalment that it was given.
    };

    QString name;
    QString text;       ///< With a pageBreak between pages, if it has pages.
    int pageCount = 0;  ///< 0 for a file without pages.
    QString pages = {}; ///< Those chosen, as parsePages() reads them.
    int tokens = 0;     ///< 0 until they are counted.
    bool tokensEstimated = false;
    Use use = Use::Whole;
    QString lines = {};    ///< Of an excerpt from a file without pages, such as "10-24, 80-95".
    int instalment = 0;    ///< From 1, if an excerpt is an instalment.
    qint64 next = 0;       ///< Where the next one starts, in the texts of all its message's files; 0 after the last.
    QString encoding = {}; ///< Of a text file that was not UTF-8.
    Omissions omissions = {};
    PictureFile picture = {}; ///< In place of a text.
    Detail detail = Detail::Standard;

    bool isPicture() const { return !picture.isNull(); }
    QSize pictureSize() const { return picture.size(); }
    /// Whether the model gets only excerpts of it.
    bool isSearched() const { return use == Use::Passages || use == Use::Instalments; }
    /// Such as "Pages 2-4 of 9 · 1,204 tokens".
    QString summary() const;
    /// Names the chosen pages that have no text.
    QString caution() const;
    /// Such as "Left out: 2 pictures, 1 drawing", for the chosen pages. Empty if nothing is.
    QString leftOut() const;
    /// What the model reads. Of a picture, that is what a model reads which cannot see.
    QString promptText() const;
    /// promptText() in pieces, so that a view need not lay out all of it.
    Q_INVOKABLE QStringList sections() const;
    /// Without the text of the pages that were left out.
    Attachment chosenPart() const;

    /// All but the name, the text and the picture.
    QJsonObject details() const;
    static Attachment from(const QString& name, const QString& text, const QJsonObject& details);
    static Attachment from(const QString& name, const PictureFile& picture, const QJsonObject& details = {});

    bool operator==(const Attachment&) const = default;
};

using Attachments = QList<Attachment>;

/// For QML.
QVariantList toVariants(const Attachments& attachments);

/// A message as the model reads it: its whole attachments and its excerpts, and then its text.
QString promptText(const Attachments& attachments, const QString& text);

/// The same as a message of the user's, for a model that sees: the pictures come first, so that typing leaves them in
/// the cache.
Message messageWithPictures(Attachments attachments, const QString& text);

bool hasPictures(const Attachments& attachments);

/// Reads a choice such as "1-3, 7, 12-" into ascending page numbers. An empty choice is every page.
std::optional<QList<int>> parsePages(const QString& choice, int pageCount);
/// Such as "1-3, 7".
QString describePages(const QList<int>& pages);

} // namespace parlor::app
