pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// The models on this computer. A click or Enter opens one.
ScrollingList {
    id: list

    required property LocalModels local
    required property ModelController models
    // In the library, and not on the welcome page.
    property bool managed: false

    signal chosen
    signal deleteRequested(int row)

    function choose(row: LocalRow): void {
        if (!row)
            return;
        if (!row.current)
            models.open(local.pathToOpen(row.index));
        chosen();
    }

    function chooseCurrent(): void {
        choose(currentItem as LocalRow);
    }

    model: local
    activeFocusOnTab: true
    Accessible.role: Accessible.List
    Accessible.name: qsTr("Models on this computer")
    onCountChanged: if (currentIndex < 0 && count > 0) currentIndex = 0
    Keys.onReturnPressed: chooseCurrent()
    Keys.onEnterPressed: chooseCurrent()
    Keys.onDeletePressed: (currentItem as LocalRow)?.askToDelete()

    delegate: LocalRow {
        id: entry

        width: list.width
        speeds: list.models.speeds
        managed: list.managed
        highlighted: ListView.isCurrentItem && (list.managed || list.activeFocus)
        onClicked: list.choose(entry)
        onDeleteRequested: {
            // Its room on the disk is not free while the file is mapped.
            if (current)
                list.models.unload();
            list.deleteRequested(index);
        }
    }
}
