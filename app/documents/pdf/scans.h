#pragma once

#include "app/pictures/picture_file.h"

#include <stop_token>

namespace parlor::app {

/// Each takes a laptop some seconds to look at, and about a thousand tokens.
inline constexpr int mostScannedPages = 30;

/// Draws pages, which count from 1. Throws a Refusal, or Cancelled.
QList<PictureFile> drawPdfPages(const QByteArray& bytes, const QList<int>& pages, const std::stop_token& stop);

} // namespace parlor::app
