#include "engine/text/reply_parser.h"

#include "engine/text/tools/toolbox.h"

#include <algorithm>
#include <utility>

namespace parlor {

/// How a family of models sets its thinking apart.
struct ReplyParser::Style {
    std::string_view open;
    std::string_view close;
    Part opens = Part::Thinking;
    std::string_view familyToken = {};     ///< If set, the style is only for vocabularies with this token.
    std::string_view headerEnd = {};       ///< Ends the header that names a channel.
    std::string_view thinkingChannel = {}; ///< Any other channel is part of the answer.
    std::string_view thinker = {}; ///< Without channels, the recipient of the thinking. A call then names its own tool.
};

namespace {

constexpr std::string_view functionsPrefix = "functions.";

bool isBlank(std::string_view text) {
    return text.find_first_not_of(whiteSpace) == std::string_view::npos;
}

/// Whom a header addresses its message to; empty for the user.
std::string_view recipientIn(std::string_view header) {
    constexpr std::string_view mark = "to=";
    const std::size_t at = header.rfind(mark);
    const std::string_view rest = at == std::string_view::npos ? "" : header.substr(at + mark.size());
    const std::string_view recipient = rest.substr(0, rest.find_first_of(whiteSpace));
    return recipient == "assistant" || recipient == "user" || recipient == "all" ? "" : recipient;
}

} // namespace

ReplyParser::ReplyParser(const Tokenizer& tokenizer, const ChatPrompt& prompt) : toolbox_(prompt.toolbox) {
    static constexpr Style styles[] = {
        {"<think>", "</think>"},
        {"[THINK]", "[/THINK]"},
        {"<seed:think>", "</seed:think>", Part::Thinking, "<seed:think>"},
        // Granite wraps the answer that follows its thinking.
        {"<response>", "</response>", Part::Answer, "<|start_of_role|>"},
        // Gemma 4
        {"<|channel>", "<channel|>", Part::Header, "<|channel>", "\n", "thought"},
        // gpt-oss, whose headers start with a role or with the channel.
        {"<|start|>", "<|end|>", Part::Header, "<|channel|>", "<|message|>", "analysis"},
        {"<|channel|>", "<|end|>", Part::Header, "<|channel|>", "<|message|>", "analysis"},
        // Muse Glimmer, which thinks in a message to itself.
        {"<|start|>", "<|eom|>", Part::Header, "<|eom|>", "<|message|>", {}, "self"},
    };
    for (const Style& style : styles) {
        if (!style.familyToken.empty() && !tokenizer.findStructural(style.familyToken))
            continue;
        if (style.opens == Part::Header && !tokenizer.findStructural(style.open))
            continue;
        addMarker(tokenizer, style.open, Action::Open, &style);
        addMarker(tokenizer, style.close, Action::Close, &style);
        if (style.opens == Part::Header)
            addMarker(tokenizer, style.headerEnd, Action::EndHeader, &style);
    }
    readGenerationPrompt(tokenizer, std::span(prompt.tokens).subspan(prompt.generationStart));
    for (const std::string& text : prompt.endTexts)
        addMarker(tokenizer, text, Action::End, nullptr);
    if (toolbox_ && !toolbox_->syntax.open.empty())
        callToken_ = tokenizer.findStructural(toolbox_->syntax.open);
}

void ReplyParser::addMarker(const Tokenizer& tokenizer, std::string_view text, Action action, const Style* style) {
    const auto token = tokenizer.findStructural(text);
    markers_.push_back({std::string(text), token, token && tokenizer.isControl(*token), action, style});
}

void ReplyParser::readGenerationPrompt(const Tokenizer& tokenizer, std::span<const Token> tokens) {
    std::string text;
    for (const Token token : tokens)
        text += tokenizer.isControl(token) ? tokenizer.spelling(token) : tokenizer.bytes(token);

    // The text from the last opening marker on is read as if the model had written it.
    std::string_view rest;
    for (const Marker& marker : markers_) {
        const std::size_t at = marker.action == Action::Open ? text.rfind(marker.text) : std::string::npos;
        if (at != std::string::npos && (rest.empty() || text.size() - at < rest.size()))
            rest = std::string_view(text).substr(at);
    }
    std::vector<Marker> spelt = markers_;
    for (Marker& marker : spelt)
        marker.token.reset();
    std::swap(markers_, spelt);
    finish(rest);
    markers_ = std::move(spelt);
    hasThought_ = false;
}

ReplyDelta ReplyParser::push(Token token, std::string_view text) {
    // A control token has no text, yet it parts a header's words.
    if (part_ == Part::Header && text.empty())
        held_ += ' ';
    if (part_ == Part::Thinking && token == callToken_) {
        scan(true);
        delta_.answer = std::exchange(hasThought_, true) ? held_ : "";
        delta_.answer += text;
        held_.clear();
        delta_.interruptsThinking = true;
        part_ = Part::Interruption;
        return std::exchange(delta_, {});
    }
    const auto isThisToken = [&](const Marker& marker) { return marker.token == token; };
    const auto first = std::ranges::find_if(markers_, isThisToken);
    if (first == markers_.end()) {
        unscanned_ += text;
        scan(false);
        return std::exchange(delta_, {});
    }
    const std::size_t spelt = text.ends_with(first->text) ? first->text.size() : 0;
    unscanned_ += text.substr(0, text.size() - spelt);
    scan(true);
    const auto marker = std::ranges::find_if(markers_, [&](const Marker& m) { return isThisToken(m) && applies(m); });
    if (marker != markers_.end())
        apply(*marker);
    else
        write(text.substr(text.size() - spelt));
    return std::exchange(delta_, {});
}

ReplyDelta ReplyParser::finish(std::string_view text) {
    unscanned_ += text;
    scan(true);
    if (part_ == Part::Start && !style_)
        delta_.answer += std::exchange(held_, {});
    return std::exchange(delta_, {});
}

std::string_view ReplyParser::awaitedClose() const {
    return (isThinking() || part_ == Part::Interruption) && unscanned_.empty() ? style_->close : std::string_view();
}

std::optional<std::string_view> ReplyParser::functionBeingNamed() const {
    const std::string_view recipient = part_ == Part::Header ? recipientIn(held_) : "";
    if (!recipient.starts_with(functionsPrefix) || !held_.ends_with(recipient))
        return std::nullopt;
    return recipient.substr(functionsPrefix.size());
}

bool ReplyParser::applies(const Marker& marker) const {
    if (part_ == Part::Ended)
        return false;
    switch (marker.action) {
    case Action::Open:
        if (marker.style->opens == Part::Answer)
            return part_ == Part::Start && style_ != nullptr;
        // A tag that has visible text may be mere talk of that tag once the answer has begun.
        return part_ == Part::Start ||
               (part_ == Part::Answer && (marker.isControl || marker.style->opens == Part::Header)) ||
               (part_ == Part::Thinking && marker.style == style_ && !hasThought_);
    case Action::EndHeader:
        return part_ == Part::Header && marker.style == style_;
    case Action::Close:
        // Some models start with a closing tag, to skip their thinking.
        if (marker.style->opens == Part::Thinking)
            return part_ == Part::Start ||
                   ((part_ == Part::Thinking || part_ == Part::Interruption) && marker.style == style_);
        return marker.style == style_;
    case Action::End:
        break;
    }
    return true;
}

void ReplyParser::apply(const Marker& marker) {
    switch (marker.action) {
    case Action::Open:
        part_ = marker.style->opens;
        break;
    case Action::EndHeader:
        endHeader();
        break;
    case Action::Close:
        delta_.closesThinking = part_ == Part::Interruption;
        part_ = Part::Start;
        break;
    case Action::End:
        part_ = Part::Ended;
        delta_.ends = true;
        break;
    }
    style_ = marker.style;
    // A second block of thinking is a new paragraph of the first.
    held_ = part_ == Part::Thinking && hasThought_ ? "\n\n" : "";
}

void ReplyParser::endHeader() {
    const std::string_view recipient = recipientIn(held_);
    if (!style_->thinker.empty()) {
        part_ = recipient == style_->thinker ? Part::Thinking : Part::Answer;
        return;
    }
    if (recipient.starts_with(functionsPrefix))
        delta_.recipient = recipient.substr(functionsPrefix.size());
    else if (toolbox_ && toolbox_->find(recipient) != nullptr)
        delta_.recipient = recipient;
    // A message to a tool that gpt-oss knows from its training, such as Python, is no answer to the user.
    const bool isThinking =
        held_.find(style_->thinkingChannel) != std::string::npos || (toolbox_ && !recipient.empty());
    part_ = delta_.recipient.empty() && isThinking ? Part::Thinking : Part::Answer;
}

void ReplyParser::scan(bool isComplete) {
    std::string_view rest = unscanned_;
    while (!rest.empty()) {
        const Marker* found = nullptr;
        bool mayBegin = false;
        for (const Marker& marker : markers_) {
            if (marker.token || !applies(marker))
                continue;
            found = rest.starts_with(marker.text) ? &marker : found;
            mayBegin |= marker.text.starts_with(rest);
        }
        if (found)
            apply(*found);
        else if (mayBegin && !isComplete)
            break;
        else
            write(rest.substr(0, 1));
        rest.remove_prefix(found ? found->text.size() : 1);
    }
    unscanned_.erase(0, unscanned_.size() - rest.size());
}

void ReplyParser::write(std::string_view text) {
    if (part_ == Part::Answer || part_ == Part::Interruption) {
        delta_.answer += text;
    } else if (part_ == Part::Header || (part_ != Part::Ended && isBlank(text))) {
        held_ += text;
    } else if (part_ == Part::Thinking) {
        delta_.thinking.append(std::exchange(hasThought_, true) ? held_ : "").append(text);
        held_.clear();
    } else if (part_ == Part::Start) {
        // After thinking, only the indentation of the answer's first line is kept.
        const std::size_t lineBreak = held_.rfind('\n');
        const std::size_t dropped = !style_ ? 0 : lineBreak == std::string::npos ? held_.size() : lineBreak + 1;
        delta_.answer.append(held_, dropped).append(text);
        held_.clear();
        part_ = Part::Answer;
    }
}

} // namespace parlor
