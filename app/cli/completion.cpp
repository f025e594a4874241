#include "app/cli/completion.h"

#include "app/cli/library_application.h"
#include "app/library/core/library_settings.h"
#include "app/library/core/model_names.h"

#include <algorithm>
#include <iostream>

namespace parlor::cli {
namespace {

void offerWord(const std::string& word, const std::string& description = {}) {
    if (word.find_first_of("\t\n") == std::string::npos)
        std::cout << word << (description.empty() ? "" : "\t") << description << '\n';
}

void offerLibraryNames(bool onlyDownloads) {
    LibraryApplication::shareFolders();
    const app::Findings findings = app::discoverModels(app::placesToLook(app::LibrarySettings()));
    for (const app::FoundModel& model : findings.models)
        if (model.download || !onlyDownloads)
            offerWord(app::listedName(model).toStdString(), model.source.toStdString());
    if (onlyDownloads)
        for (const app::OwnDownload& download : findings.unfinished)
            offerWord(download.model.id().toStdString(), "Unfinished");
}

void offerValues(const Parameter* parameter) {
    using enum Parameter::Value;
    const Parameter::Value value = parameter != nullptr ? parameter->value : Other;
    std::cout << (value == File || value == Model ? "files\n" : "words\n");
    if (value == Model || value == Download)
        offerLibraryNames(value == Download);
    if (parameter != nullptr)
        for (const std::string& choice : parameter->choices)
            offerWord(choice);
}

void offerOptions(const Grammar& command) {
    std::cout << "words\n";
    for (const Parameter& parameter : command.parameters)
        for (const std::string& name : parameter.names)
            offerWord(name, parameter.description);
}

const Parameter* optionCalled(const Grammar& command, const std::string& name) {
    for (const Parameter& parameter : command.parameters)
        if (std::ranges::count(parameter.names, name) > 0)
            return &parameter;
    return nullptr;
}

const Parameter* positionalAt(const Grammar& command, int position) {
    for (const Parameter& parameter : command.parameters)
        if (parameter.names.empty() && position-- == 0)
            return &parameter;
    return nullptr;
}

void completeCommand(const Grammar& command, std::span<const std::string> earlier, const std::string& current) {
    const Parameter* option = nullptr;
    int awaitedValues = 0;
    int position = 0;
    bool takesOptions = true;
    for (const std::string& word : earlier) {
        if (awaitedValues > 0) {
            --awaitedValues;
        } else if (!takesOptions || !word.starts_with('-') || word == "-") {
            ++position;
        } else {
            takesOptions = word != "--";
            const std::string name = word.substr(0, word.find('='));
            option = optionCalled(command, name);
            awaitedValues = option != nullptr ? option->valueCount - (name == word ? 0 : 1) : 0;
        }
    }

    const Parameter* positional = positionalAt(command, position);
    if (awaitedValues > 0)
        offerValues(option);
    else if (takesOptions && current.starts_with("--") && current.find('=') != std::string::npos)
        offerValues(optionCalled(command, current.substr(0, current.find('='))));
    else if (takesOptions && (current.starts_with('-') || positional == nullptr))
        offerOptions(command);
    else
        offerValues(positional);
}

} // namespace

void printCompletions(const Grammar& program, std::span<const std::string> words) {
    if (words.size() > 1) {
        const auto command = std::ranges::find(program.commands, words.front(), &Grammar::name);
        if (command == program.commands.end())
            offerValues(nullptr);
        else
            completeCommand(*command, words.subspan(1, words.size() - 2), words.back());
    } else if (!words.empty() && words.front().starts_with('-')) {
        offerOptions(program);
    } else {
        std::cout << "words\n";
        for (const Grammar& command : program.commands)
            offerWord(command.name, command.description);
    }
}

} // namespace parlor::cli
