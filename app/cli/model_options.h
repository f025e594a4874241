#pragma once

#include "app/cli/arguments.h"

namespace parlor::app {
class Models;
struct ModelSetup;
} // namespace parlor::app

/// The engine's options, from the command line's.
namespace parlor::cli {

/// Of a MODEL: a path, or a name that `list` prints.
std::filesystem::path modelPath(const std::string& given);

app::DeviceWish deviceWish(const Arguments& arguments);

/// For a command that guesses nothing. Prints the model's notices.
std::unique_ptr<Engine> loadEngine(const Arguments& arguments, ModelFile::Use use = ModelFile::Use::Text);
/// Likewise, with whatever makes its guesses.
std::unique_ptr<Engine> loadEngineToReply(const Arguments& arguments, ModelFile::Use use);

/// Likewise, as the main model of a scheduler.
void loadModel(app::Models& models, const Arguments& arguments);
/// Without a draft model, hosts or locking.
app::ModelSetup modelSetup(const Arguments& arguments);

/// `defaultContext` applies without --context; 0 is the model's.
SessionOptions sessionOptions(const Arguments& arguments, std::size_t defaultContext = 0);

ReplyOptions replyOptions(const Arguments& arguments, const ModelInfo& model);
ChatOptions chatOptions(const Arguments& arguments);

/// Calls `render`, and puts the name of any --template file before the message of its Error.
void namingTemplateFile(const Arguments& arguments, const std::function<void()>& render);

void noteUnusedThinking(const Arguments& arguments, bool templateHasSwitch);

void printNotices(const std::vector<std::string>& notices);

} // namespace parlor::cli
