#pragma once

#include "app/library/core/hub_client.h"

namespace parlor::app {

struct DownloadProgress {
    qint64 received = 0;
    qint64 total = 0;      ///< 0 until the hub has listed the files.
    bool checking = false; ///< A file's hash is being compared.
    double bytesPerSecond = 0;
    QString wait = {}; ///< What is waited out, and for how long; empty while all goes well.

    double fraction() const;
    /// Such as "1.2 GB of 2.5 GB · 11 MB/s · 2 min left".
    QString describe() const;
};

/// What may warn of a model before its weights are fetched, in this order.
enum class Check {
    None,
    Listing, ///< Its name, its size and the hub's description.
    Header,  ///< The engine, from the start of each file.
};

struct DownloadRequest {
    HubModel model;
    QString folder;                ///< The model gets a folder of its own within.
    Check overruled = Check::None; ///< Goes on despite a warning from this check, or from an earlier one.
    std::function<void(const DownloadProgress&)> onProgress = nullptr;
    std::stop_token stop = {};
};

/// At most one of the three texts is set, and none after a stop.
struct DownloadResult {
    HubModel model;       ///< With the variant's own name, once that is known.
    QString path = {};    ///< What to open.
    QString warning = {}; ///< Why it was not begun.
    QString error = {};
    Check warnedBy = Check::None;
};

/// Files gather in a folder that takes the model's name only when all are whole, checked and on the disk, so a model
/// that is there is never broken, and one that is not resumes. Trigger the stop before destroying `hub`.
QCoro::Task<DownloadResult> download(HubClient* hub, DownloadRequest request);

} // namespace parlor::app
