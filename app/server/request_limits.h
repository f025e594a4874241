#pragma once

#include <cstddef>

/// docs/reference/api.md states each of these.
namespace parlor::server::limits {

inline constexpr std::size_t bodyBytes = 48 << 20;
inline constexpr std::size_t textBytes = 4 << 20; ///< Of a body, beside its pictures.
inline constexpr std::size_t pictures = 100;
inline constexpr std::size_t headerBytes = 64 << 10;
inline constexpr int secondsToSend = 30;    ///< For a whole request.
inline constexpr int secondsOfSilence = 10; ///< Within a request.
inline constexpr int secondsForSlowReader = 60;
inline constexpr std::size_t nesting = 64;
inline constexpr std::size_t objectMembers = 1000;
inline constexpr std::size_t jsonValues = 200'000;
inline constexpr std::size_t messages = 2048;
inline constexpr std::size_t inputItems = 4 * messages; ///< In Responses, one message may be several.
inline constexpr std::size_t tools = 128;
inline constexpr std::size_t stops = 64;
inline constexpr std::size_t stopBytes = 256;
inline constexpr int alternatives = 20;
inline constexpr int choices = 128;                ///< Of one request: its prompts, times `n`.
inline constexpr std::size_t promptOdds = 1 << 20; ///< That a request has echoed, with the likeliest others.
inline constexpr std::size_t texts = 2048;         ///< To embed or to rank.
inline constexpr std::size_t queryBytes = 64 << 10;
inline constexpr std::size_t waitingRequests = 32;
inline constexpr int usualParallel = 4;
inline constexpr int parallel = 32;
inline constexpr std::size_t storedResponses = 1000;
inline constexpr std::size_t storedBytes = 64 << 20;

} // namespace parlor::server::limits
