#pragma once

#include "app/inference/requests.h"
#include "app/scheduler/task.h"
#include "engine/session/tuning.h"

/// What the window has the scheduler do while no reply is wanted.
namespace parlor::app {

class WindowTasks;

/// Brings a chat's cache from its file into memory.
std::unique_ptr<Task> restoringTask(WindowTasks& window, qint64 chatId);

/// Signals an unsent message's outlook, and reads the message if the preferences allow.
std::unique_ptr<Task> readingAheadTask(WindowTasks& window, ReadAheadRequest request);

/// Writes every cache that has changed.
std::unique_ptr<Task> savingTask(WindowTasks& window);

/// Signals the first line of the model's answer. It has a small cache of its own, and wakes no model.
std::unique_ptr<Task> titlingTask(WindowTasks& window, TitleRequest request);

/// Unless the user has requested them, they are skipped on battery.
std::unique_ptr<Task> trialsTask(WindowTasks& window, std::vector<Trial> trials, bool isRequested);

} // namespace parlor::app
