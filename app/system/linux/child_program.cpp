#include "app/system/child_program.h"

#include "engine/base/system/linux/process_group.h"

namespace parlor::app {

QProcessEnvironment plainEnvironment() {
    QProcessEnvironment environment;
    for (const char* name : {"HOME", "USER", "LOGNAME", "SHELL", "TERM", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"})
        if (qEnvironmentVariableIsSet(name))
            environment.insert(name, qEnvironmentVariable(name));
    return environment;
}

void setCommand(QProcess& process, const QString& program, const QStringList& arguments) {
    process.setProgram(program);
    process.setArguments(arguments);
}

struct ChildGroup::Members : ProcessGroup {};

ChildGroup::ChildGroup(QProcess& process) : members_(std::make_unique<Members>()) {
    process.setChildProcessModifier([this] { members_->lead(); });
}

ChildGroup::~ChildGroup() = default;

void ChildGroup::askToEnd() const {
    members_->askToEnd();
}

} // namespace parlor::app
