#include "app/system/child_program.h"

#include "engine/base/fail.h"

#include <QDir>
#include <QRegularExpression>

#include <windows.h>

#include <array>

namespace parlor::app {
namespace {

/// For a batch file, which hands it on to a program. cmd.exe reads it on the way, and knows no escape but a second
/// quotation mark.
QString quotedForBatch(QString argument) {
    static const QRegularExpression plain(R"(\A[\w@./:-]+\z)");
    static const QRegularExpression slashesBeforeQuote(R"((\\+)(?="|\z))");
    if (argument.contains(u'\n') || argument.contains(u'\r'))
        fail("Windows cannot give a line break to a batch file in an argument.");
    // A script may compare a plain word, and would not find it in quotation marks.
    if (plain.match(argument).hasMatch())
        return argument;
    // Between quotation marks, cmd.exe still expands %NAME%. This variable is expanded in its place, and only once.
    return u'"' +
           argument.replace(slashesBeforeQuote, R"(\1\1)").replace(u'"', "\"\"").replace(u'%', "%PARLOR_PERCENT%") +
           u'"';
}

} // namespace

QProcessEnvironment plainEnvironment() {
    QProcessEnvironment environment;
    for (const char* name : {"APPDATA", "LOCALAPPDATA", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "USERNAME", "TEMP",
                             "TMP", "SystemDrive", "SystemRoot", "windir", "ComSpec", "PATHEXT", "ProgramData",
                             "ProgramFiles", "ProgramFiles(x86)", "PROCESSOR_ARCHITECTURE"})
        if (qEnvironmentVariableIsSet(name))
            environment.insert(name, qEnvironmentVariable(name));
    // Otherwise the folder that Parlor was started in would choose the programs that a script runs.
    environment.insert("NoDefaultCurrentDirectoryInExePath", "1");
    return environment;
}

void setCommand(QProcess& process, const QString& program, const QStringList& arguments) {
    if (!program.endsWith(".cmd", Qt::CaseInsensitive) && !program.endsWith(".bat", Qt::CaseInsensitive)) {
        process.setProgram(program);
        process.setArguments(arguments);
        return;
    }
    // npx is one.
    QStringList words = QStringList(QDir::toNativeSeparators(program)) + arguments;
    std::ranges::transform(words, words.begin(), quotedForBatch);
    QProcessEnvironment environment = process.processEnvironment();
    environment.insert("PARLOR_PERCENT", "%");
    process.setProcessEnvironment(environment);
    process.setProgram(qEnvironmentVariable("SystemRoot") + "/System32/cmd.exe");
    process.setNativeArguments("/d /q /v:off /s /c \"" + words.join(u' ') + u'"');
}

struct ChildGroup::Members {
    Members() {
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        SIZE_T size = 0;
        InitializeProcThreadAttributeList(nullptr, attributeCount, 0, &size);
        attributes.resize(size);
        start.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
        if (SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) == 0 ||
            InitializeProcThreadAttributeList(start.lpAttributeList, attributeCount, 0, &size) == 0)
            fail("Windows has no room for another process.");
    }
    Members(const Members&) = delete;
    Members& operator=(const Members&) = delete;

    ~Members() {
        DeleteProcThreadAttributeList(start.lpAttributeList);
        CloseHandle(job);
    }

    /// The child is born in the job, so nothing that it starts can be outside.
    void enrol(QProcess::CreateProcessArguments& call) {
        start.StartupInfo = *call.startupInfo;
        start.StartupInfo.cb = sizeof start;
        streams = {start.StartupInfo.hStdInput, start.StartupInfo.hStdOutput, start.StartupInfo.hStdError};
        UpdateProcThreadAttribute(start.lpAttributeList, 0, jobList, static_cast<void*>(&job), sizeof job, nullptr,
                                  nullptr);
        UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                  static_cast<void*>(streams.data()), sizeof streams, nullptr, nullptr);
        call.startupInfo = &start.StartupInfo;
        // A console of its own keeps Ctrl+C away.
        call.flags |= EXTENDED_STARTUPINFO_PRESENT | CREATE_NO_WINDOW;
    }

    static constexpr DWORD attributeCount = 2;
    /// PROC_THREAD_ATTRIBUTE_JOB_LIST, which MinGW's headers lack.
    static constexpr DWORD_PTR jobList = PROC_THREAD_ATTRIBUTE_INPUT | 13;

    HANDLE job = CreateJobObjectW(nullptr, nullptr);
    STARTUPINFOEXW start{};
    std::vector<std::byte> attributes;
    std::array<HANDLE, 3> streams{};
};

ChildGroup::ChildGroup(QProcess& process) : members_(std::make_unique<Members>()) {
    process.setCreateProcessArgumentsModifier(
        [this](QProcess::CreateProcessArguments* call) { members_->enrol(*call); });
}

ChildGroup::~ChildGroup() = default;

void ChildGroup::askToEnd() const {}

} // namespace parlor::app
