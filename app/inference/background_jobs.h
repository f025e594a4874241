#pragma once

#include "app/inference/requests.h"

/// What the engine thread does while no reply is wanted.
namespace parlor::app {

class EngineWorker;

/// Brings a chat's cache from its file into memory.
std::unique_ptr<Job> restoringJob(EngineWorker& worker, qint64 chatId);

/// Signals the draft's outlook, and reads the draft if the preferences allow.
std::unique_ptr<Job> readingAheadJob(EngineWorker& worker, ReadAheadRequest request);

/// Writes every cache that has changed.
std::unique_ptr<Job> savingJob(EngineWorker& worker);

/// Unless the user has requested them, they are skipped on battery.
std::unique_ptr<Job> trialsJob(EngineWorker& worker, std::vector<Trial> trials, bool isRequested);

} // namespace parlor::app
