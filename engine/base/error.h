#pragma once

#include <stdexcept>

namespace parlor {

/// A failure whose message is written for the user: it names the cause and, where it can, what to do.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Thrown out of work whose stop token was triggered.
class Cancelled : public Error {
public:
    Cancelled() : Error("Cancelled.") {}
};

/// A model's file no longer holds what it did when it was opened. It must be opened again.
class FileChanged : public Error {
public:
    using Error::Error;
};

/// A host of a spread model cannot be reached, or has failed. The engine and its sessions can then only be destroyed.
class HostLost : public Error {
public:
    using Error::Error;
};

} // namespace parlor
