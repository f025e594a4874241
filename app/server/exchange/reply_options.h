#pragma once

#include "app/server/exchange/fields.h"
#include "app/server/request.h"

/// The fields that say how a reply is made. Clients mix the names that servers have for them, so each dialect reads
/// them all. Each function throws an ApiError that names the field which is wrong, or which would change the result and
/// is not supported.
namespace parlor::server {

/// With the model, the sampling, and where a reply ends.
Request readRequest(Job job, const Field& body);

/// The switch, the effort and the budget, with the template's other variables.
void readThinking(const Field& body, Request& request);
/// `effort` is in OpenAI's words.
void readEffort(const Field& effort, Request& request);

/// `top_logprobs`, if `isAsked` for odds.
void readOdds(const Field& body, bool isAsked, Request& request);

/// Text or tokens, or a list of either.
void readPrompts(const Field& given, Request& request);

/// `n`, once the prompts have been read.
void readCopies(const Field& body, Request& request);

} // namespace parlor::server
