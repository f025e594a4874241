pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

ApplicationWindow {
    id: window

    required property Settings settings
    required property ApiController api
    required property ToolSettings tools
    required property ModelController models
    required property Chat chat
    required property Outbox outbox
    required property Forecast forecast
    required property ChatList chats
    required property ProjectList projects
    required property Library library
    required property SystemTheme systemTheme

    property bool settingsOpen: false
    // Made on first use, to keep the launch short.
    property ProjectSheet projectSheet
    property SettingsSheet settingsSheet

    // A narrow window has room for one panel.
    readonly property bool crowded: settingsOpen && width < Theme.scaled(1000)

    signal fileDropped(url location)

    function showSidebar(shown: bool): void {
        settings.sidebarOpen = shown;
        if (shown && crowded)
            settingsOpen = false;
        page.focusComposer();
    }

    function toggleSettings(): void {
        settingsOpen = !settingsOpen;
        if (settingsOpen)
            settingsPanel.takeFocus();
        else
            page.focusComposer();
    }

    function startNewChat(): void {
        chat.startNew();
        page.focusComposer();
    }

    function editProject(isNew: bool): void {
        projectSheet = projectSheet ?? projectSheetComponent.createObject(page);
        projectSheet.show(isNew);
    }

    function showMoreSettings(): void {
        settingsSheet = settingsSheet ?? settingsSheetComponent.createObject(page);
        settingsSheet.open();
    }

    minimumWidth: Math.min(680, memory.roomAcross)
    minimumHeight: Math.min(480, memory.roomDown)
    title: "Parlor"
    color: Theme.background
    font.pixelSize: Theme.bodySize
    LayoutMirroring.enabled: Application.layoutDirection === Qt.RightToLeft
    LayoutMirroring.childrenInherit: true

    Component.onCompleted: memory.restore()
    onClosing: close => {
        projectSheet?.close();
        close.accepted = chats.mayQuit();
        memory.keep();
    }

    header: TopBar {
        models: window.models
        chat: window.chat
        settingsOpen: window.settingsOpen
        onSidebarToggled: window.showSidebar(!sidebar.visible)
        onLibraryRequested: libraryDialog.open()
        onNewChatRequested: window.startNewChat()
        onTemporaryToggled: {
            if (window.chat.temporary)
                window.chat.startNew();
            else
                window.chat.showTemporary();
            page.focusComposer();
        }
        onSettingsToggled: window.toggleSettings()
    }

    footer: StatusBar {
        chat: window.chat
        models: window.models
        catalogue: window.library.catalogue
        onShortcutsRequested: viewShortcuts.showList()
    }

    WindowMemory {
        id: memory

        target: window
        settings: window.settings
    }

    Binding {
        target: Theme
        property: "dark"
        value: window.settings.appearance === Settings.System ? window.systemTheme.dark
                                                              : window.settings.appearance === Settings.Dark
    }

    RowLayout {
        anchors.fill: parent
        spacing: 0

        Sidebar {
            id: sidebar

            Layout.preferredWidth: Math.min(Theme.scaled(window.width < 1000 ? 208 : 248), Math.round(window.width / 3))
            Layout.fillHeight: true
            visible: window.settings.sidebarOpen && !window.crowded
            chats: window.chats
            projects: window.projects
            onProjectAdded: window.editProject(true)
            onImportRequested: importChooser.choose("~", "")
            onFinished: page.focusComposer()
        }

        ChatPage {
            id: page

            Layout.fillWidth: true
            Layout.fillHeight: true
            focus: true
            chat: window.chat
            outbox: window.outbox
            forecast: window.forecast
            chats: window.chats
            settings: window.settings
            models: window.models
            catalogue: window.library.catalogue
            project: window.projects.current
            embedderOffers: window.library.embedderOffers
            sidebarShown: sidebar.visible
            onProjectRequested: window.editProject(false)
            onOpenRequested: libraryDialog.open()
            onServersRequested: {
                window.showMoreSettings();
                window.settingsSheet.showFile("ToolsPage.qml");
            }
            onFileRequested: modelChooser.choose()
        }

        SettingsPanel {
            id: settingsPanel

            // A layout gives no width to what is hidden, and wrapped text with none never settles on a height.
            implicitWidth: Math.min(Theme.scaled(312), Math.round(window.width / 2))
            Layout.fillHeight: true
            visible: window.settingsOpen
            settings: window.settings
            values: window.chat.values
            models: window.models
            onMoreRequested: window.showMoreSettings()
        }
    }

    FileDropArea {
        anchors.fill: parent
        onFileDropped: location => window.fileDropped(location)
    }

    ModelChooser {
        id: modelChooser

        title: qsTr("Open model")
        lastModel: window.models.lastPath
        onPicked: path => window.models.open(path)
        onClosed: page.focusComposer()
    }

    FileChooser {
        id: importChooser

        title: qsTr("Import chats")
        action: qsTr("Import")
        advice: qsTr("An export of Parlor, ChatGPT or Claude, or the hidden folder of LM Studio's or Jan's chats.")
        patterns: ["*.json", "*.jsonl", "*.zip"]
        takesFolders: true
        filesLabel: qsTr("An export: JSON or ZIP…")
        folderLabel: qsTr("A folder, such as LM Studio's or Jan's…")
        onPicked: path => window.chats.importFile(path)
        onClosed: page.focusComposer()
    }

    LibraryDialog {
        id: libraryDialog

        library: window.library
        models: window.models
        onFileRequested: modelChooser.choose()
        onClosed: page.focusComposer()
    }

    Component {
        id: projectSheetComponent

        ProjectSheet {
            project: window.projects.current
            library: window.library
            onAbandoned: window.projects.takeBackIfUntouched()
            onClosed: page.focusComposer()
        }
    }

    Component {
        id: settingsSheetComponent

        SettingsSheet {
            settings: window.settings
            values: window.chat.values
            models: window.models
            api: window.api
            tools: window.tools
            draftOffer: window.library.draftOffer
        }
    }

    ViewShortcuts {
        id: viewShortcuts

        textSize: window.settings.textSize
        onListClosed: page.focusComposer()
    }

    Shortcut {
        sequence: "Ctrl+O"
        onActivated: libraryDialog.open()
    }

    Shortcut {
        sequence: "Ctrl+N"
        onActivated: window.startNewChat()
    }

    Shortcut {
        sequence: "Ctrl+B"
        onActivated: window.showSidebar(!sidebar.visible)
    }

    Shortcut {
        sequence: "Ctrl+K"
        onActivated: {
            window.showSidebar(true);
            sidebar.focusSearch();
        }
    }

    Shortcut {
        sequence: "Ctrl+,"
        onActivated: window.toggleSettings()
    }

    Shortcut {
        sequence: "Alt+S"
        onActivated: window.showMoreSettings()
    }

    Shortcut {
        sequence: "Ctrl+Q"
        context: Qt.ApplicationShortcut
        onActivated: window.close()
    }

    Shortcut {
        sequence: "Esc"
        enabled: window.chat.replying || window.models.loading || window.settingsOpen
        onActivated: {
            if (page.activeFocus && window.chat.replying)
                window.chat.stop();
            else if (page.activeFocus && window.models.loading)
                window.models.cancel();
            else if (window.settingsOpen)
                window.toggleSettings();
            else
                page.focusComposer();
        }
    }
}
