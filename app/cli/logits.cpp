#include "app/cli/files.h"
#include "app/cli/interruption.h"
#include "app/cli/messages.h"
#include "app/cli/model_options.h"
#include "engine/base/fail.h"
#include "engine/base/system/replace_file.h"

#include <nlohmann/json.hpp>

#include <iostream>

namespace parlor::cli {
namespace {

/// Version 1.0 of NumPy's format: a magic string, a length, and a Python dictionary padded to a multiple of 64
/// bytes, which is 128 for any two sizes.
std::string npyHeader(std::size_t rows, std::size_t columns) {
    constexpr std::string_view magic{"\x93NUMPY\x01\x00", 8};
    std::string fields = fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows, columns);
    fields.resize(128 - magic.size() - 2, ' ');
    fields.back() = '\n';
    return std::string(magic) + static_cast<char>(fields.size()) + '\0' + fields;
}

} // namespace

void logits(const Arguments& arguments) {
    const bool isChat = !arguments.messagesFile.empty();
    const ChatOptions chat = chatOptions(arguments);
    const auto messages = isChat ? readMessages(arguments, chat, MessagesFor::Reply) : std::vector<Message>();
    const auto tokens = isChat ? std::vector<Token>() : readTokens(arguments.tokensFile);
    const auto engine = loadEngine(arguments, isChat ? ModelFile::Use::Text : ModelFile::Use::Tokens);
    const std::size_t length =
        isChat ? Session(*engine, {.context = 1}).measureChat(messages, chat).wholeTokens : tokens.size();
    Session session(*engine, sessionOptions(arguments, length));
    const int vocabulary = engine->info().vocabulary;
    checkVocabulary(arguments.tokensFile, tokens, vocabulary);

    // Ctrl+C is caught, so that the unfinished file is removed.
    const Interruption interruption;
    std::optional<FileReplacement> file;
    if (arguments.outFile != "-")
        file.emplace(pathFromUtf8(arguments.outFile));
    const auto write = [&](std::string_view bytes) {
        if (interruption.token().stop_requested())
            throw Cancelled();
        if (file)
            file->write(bytes);
        else if (!(std::cout << bytes))
            fail("Standard output cannot be written.");
    };
    write(npyHeader(length, vocabulary));
    const auto writeRow = [&](std::span<const float> row) {
        write({reinterpret_cast<const char*>(row.data()), row.size_bytes()});
    };
    if (isChat)
        session.evaluateChat(messages, chat, Session::Logits::All, writeRow);
    else
        session.evaluate(tokens, Session::Logits::All, writeRow);
    if (file)
        file->commit();
    if (arguments.json && file)
        printJson({{"tokens", length}, {"vocabulary", vocabulary}});
}

} // namespace parlor::cli
