#pragma once

#include <QString>

#include <stop_token>

namespace parlor::app {

struct Attachment;

/// By its name and its first bytes. HTML under the name of a text or of source code is meant as that.
bool isWebPage(const QString& name, const QByteArray& start);

/// Fills in the text, encoding and omissions of a page that was saved as HTML or MHTML.
void readWebPage(const QByteArray& bytes, Attachment& attachment, const std::stop_token& stop);

} // namespace parlor::app
