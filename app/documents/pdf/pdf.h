#pragma once

#include <QStringList>

#include <stop_token>

namespace parlor::app {

class Omissions;

struct PdfPages {
    QStringList texts;
    QList<int> scanned; ///< Those, from 1, that show something but have no text that can be read.
};

PdfPages readPdf(const QByteArray& bytes, Omissions& omissions, const std::stop_token& stop);

} // namespace parlor::app
