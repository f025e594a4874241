pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// The settings that are not at hand in the panel, on a page for each scope.
Sheet {
    id: sheet

    required property Settings settings
    required property ChatValues values
    required property ModelController models
    required property ApiController api
    required property ToolSettings tools
    required property DraftOffer draftOffer

    // Each file is a SettingsPage, and is given the properties that it `needs`. Only the one in view exists.
    readonly property var allPages: [
        {name: qsTr("This chat"), icon: "chat", file: "ChatSettingsPage.qml", needs: {values}},
        {name: qsTr("This model"), icon: "model", file: "ModelSettingsPage.qml", needs: {settings, models, draftOffer}},
        {name: qsTr("Appearance"), icon: "eye", file: "AppearancePage.qml", needs: {settings}},
        {name: qsTr("Speed and memory"), icon: "bolt", file: "SpeedPage.qml", needs: {settings, models}},
        {name: qsTr("CPU and GPU"), icon: "chip", file: "DevicesPage.qml", needs: {settings: settings.speed, models}},
        {name: qsTr("Tool servers"), icon: "tool", file: "ToolsPage.qml", needs: {tools}},
        {name: qsTr("API"), icon: "sliders", file: "ApiPage.qml", needs: {api}},
        {name: qsTr("Several computers"), icon: "computer", file: "HostsPage.qml", needs: {settings: settings.hosts, models}}
    ]
    readonly property var pages: allPages.filter(page => page.file !== "HostsPage.qml" || Qt.platform.os === "linux")

    function showPage(index: int): void {
        // A field applies what was typed as it loses the focus.
        tabs.forceActiveFocus();
        tabs.currentIndex = index;
        loader.setSource(pages[index].file, pages[index].needs);
        view.contentY = 0;
    }

    function showFile(file: string): void {
        showPage(pages.findIndex(page => page.file === file));
    }

    width: Math.min(Theme.scaled(720), roomAcross)
    height: Math.min(Theme.scaled(640), roomDown)
    leftPadding: 12
    rightPadding: 12
    bottomPadding: 12
    title: qsTr("Settings")

    onOpened: showPage(tabs.currentIndex)
    onAboutToHide: tabs.forceActiveFocus()
    onClosed: loader.source = ""

    ScrollingList {
        id: tabs

        anchors.left: parent.left
        width: Math.min(Theme.scaled(180), Math.round(parent.width / 3))
        height: parent.height
        spacing: 2
        model: sheet.pages.length
        activeFocusOnTab: true
        keyNavigationEnabled: false
        Accessible.role: Accessible.List
        Accessible.name: qsTr("Pages")
        Keys.onUpPressed: sheet.showPage((currentIndex + count - 1) % count)
        Keys.onDownPressed: sheet.showPage((currentIndex + 1) % count)

        delegate: PickerRow {
            required property int index

            objectName: label
            width: tabs.width
            label: sheet.pages[index].name
            iconName: sheet.pages[index].icon
            iconColor: highlighted ? Theme.accent : Theme.muted
            highlighted: ListView.isCurrentItem
            outlined: activeFocus
            Accessible.selected: highlighted
            onClicked: sheet.showPage(index)
        }
    }

    ScrollingForm {
        id: view

        objectName: "settingsPage"
        anchors.left: tabs.right
        anchors.leftMargin: 10
        anchors.right: parent.right
        height: parent.height
        contentHeight: loader.height + 8

        Loader {
            id: loader

            x: 12
            width: view.width - 24
        }
    }
}
