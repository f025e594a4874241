# Installs Parlor for one user, with no need for an administrator. packaging/windows/package gives the definitions.
Target amd64-unicode
ManifestDPIAware true
ManifestSupportedOS Win10
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh

!define CLASSES "Software\Classes"
!define MODEL_TYPE "Parlor.Model"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Parlor"
!define PROGRAM "$INSTDIR\bin\parlor.exe"

Name Parlor
BrandingText "Parlor ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Parlor"
InstallDirRegKey HKCU "${LISTING}" InstallLocation

!define MUI_ICON ../icons/parlor.ico
!define MUI_UNICON ../icons/parlor.ico
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP \
    "This removes the program. Your chats, settings and downloaded models stay in $LOCALAPPDATA\parlor."
!define MUI_PAGE_CUSTOMFUNCTION_LEAVE CheckFolder
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

# A program that is running cannot be opened for writing. Going on would leave files of two versions.
!macro WaitUntilClosed file
    ${DoWhile} ${FileExists} "${file}"
        ClearErrors
        FileOpen $0 "${file}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Parlor is running. Close it, and try again." \
            /SD IDCANCEL IDRETRY`
            Abort "Parlor is running."
        ${EndIf}
    ${Loop}
!macroend

!macro WaitUntilBothAreClosed
    !insertmacro WaitUntilClosed "${PROGRAM}"
    !insertmacro WaitUntilClosed "$INSTDIR\bin\parlor-cli.exe"
!macroend

# SHChangeNotify(SHCNE_ASSOCCHANGED)
!define TELL_EXPLORER "System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'"

Function .onInit
    # From that build on, a program may have all of its text be UTF-8.
    ${IfNot} ${AtLeastBuild} 18362
        MessageBox MB_ICONSTOP "Parlor needs Windows 10 version 1903, or a later one." /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

Function CheckFolder
    ClearErrors
    CreateDirectory "$INSTDIR"
    GetTempFileName $0 "$INSTDIR"
    ${If} ${Errors}
        MessageBox MB_ICONEXCLAMATION "You may not write in this folder. Choose another."
        Abort
    ${EndIf}
    Delete $0
FunctionEnd

Section
    !insertmacro WaitUntilBothAreClosed
    # Only the earlier version knows its own files. With _?=, it is waited for.
    ${If} ${FileExists} "${PROGRAM}"
        ExecWait '"$INSTDIR\uninstall.exe" /S /UPGRADE _?=$INSTDIR'
    ${EndIf}
    SetOutPath "$INSTDIR"
    File /r "${FILES}/*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    CreateShortcut "$SMPROGRAMS\Parlor.lnk" "${PROGRAM}"

    WriteRegStr HKCU "${CLASSES}\${MODEL_TYPE}" "" "GGUF language model"
    WriteRegStr HKCU "${CLASSES}\${MODEL_TYPE}\DefaultIcon" "" "${PROGRAM},0"
    WriteRegStr HKCU "${CLASSES}\${MODEL_TYPE}\shell\open\command" "" '"${PROGRAM}" "%1"'
    WriteRegStr HKCU "${CLASSES}\.gguf\OpenWithProgids" "${MODEL_TYPE}" ""
    # Another app's association stays, and Parlor is then under "Open with".
    ReadRegStr $0 HKCR ".gguf" ""
    ${If} $0 == ""
        WriteRegStr HKCU "${CLASSES}\.gguf" "" "${MODEL_TYPE}"
    ${EndIf}
    ${TELL_EXPLORER}

    WriteRegStr HKCU "${LISTING}" DisplayName Parlor
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "${PROGRAM}"
    WriteRegStr HKCU "${LISTING}" Publisher "The Parlor authors"
    WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTING}" EstimatedSize ${KILOBYTES}
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro WaitUntilBothAreClosed
    !include "${REMOVALS}"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    # What the user has pinned or chosen stays through an upgrade.
    ClearErrors
    ${GetOptions} $CMDLINE /UPGRADE $0
    ${IfNot} ${Errors}
        Return
    ${EndIf}
    Delete "$SMPROGRAMS\Parlor.lnk"

    ReadRegStr $0 HKCU "${CLASSES}\.gguf" ""
    ${If} $0 == "${MODEL_TYPE}"
        DeleteRegValue HKCU "${CLASSES}\.gguf" ""
    ${EndIf}
    DeleteRegValue HKCU "${CLASSES}\.gguf\OpenWithProgids" "${MODEL_TYPE}"
    DeleteRegKey /ifempty HKCU "${CLASSES}\.gguf\OpenWithProgids"
    DeleteRegKey /ifempty HKCU "${CLASSES}\.gguf"
    DeleteRegKey HKCU "${CLASSES}\${MODEL_TYPE}"
    DeleteRegKey HKCU "${LISTING}"
    ${TELL_EXPLORER}
SectionEnd
