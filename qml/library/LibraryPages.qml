import QtQuick
import QtQuick.Layouts
import Parlor

ColumnLayout {
    id: pages

    required property Library library
    required property ModelController models

    signal finished
    signal fileRequested

    function show(page: int): void {
        stack.currentIndex = page;
        if (page === 0)
            localPage.takeFocus();
        else if (page === 1)
            hubPage.takeFocus();
        if (page === 1)
            library.catalogue.measure(models.speeds);
    }

    function clear(): void {
        localPage.clear();
        library.problem = "";
    }

    spacing: 12

    Shortcut {
        sequence: "Ctrl+L"
        enabled: pages.visible
        onActivated: pages.fileRequested()
    }

    Segmented {
        Layout.fillWidth: true
        options: [qsTr("On this computer"), qsTr("Get a model"), qsTr("Folders and token")]
        current: stack.currentIndex
        onChosen: index => pages.show(index)
    }

    Banner {
        Layout.fillWidth: true
        text: pages.library.problem
        problem: true
        onDismissed: pages.library.problem = ""
    }

    StackLayout {
        id: stack

        LocalPage {
            id: localPage

            library: pages.library
            models: pages.models
            onChosen: pages.finished()
            onFileRequested: pages.fileRequested()
            onHubRequested: words => {
                pages.show(1);
                hubPage.find(words);
            }
        }

        HubPage {
            id: hubPage

            library: pages.library
            speeds: pages.models.speeds
            onOpenRequested: path => {
                pages.models.open(path);
                pages.finished();
            }
        }

        // It scrolls in a low window, where the list of folders would get no room.
        ScrollingForm {
            id: form

            clip: contentHeight > height
            contentHeight: Math.max(height, Theme.scaled(320))

            LibrarySettingsPage {
                anchors.left: parent.left
                width: form.width - (form.clip ? 14 : 0)
                height: form.contentHeight
                library: pages.library
            }
        }
    }
}
