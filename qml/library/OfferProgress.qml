import QtQuick
import QtQuick.Layouts
import Parlor

// A download's size, or how far it has got.
ColumnLayout {
    id: progress

    required property Downloads downloads
    required property int phase
    required property string size
    property alias alignment: caption.horizontalAlignment

    spacing: 6

    Caption {
        id: caption

        objectName: "offerProgress"
        Layout.fillWidth: true
        text: progress.phase === Downloads.Active ? progress.downloads.progressText
            : progress.phase === Downloads.Waiting ? qsTr("Waiting its turn")
            : progress.phase === Downloads.Finished ? qsTr("Downloaded") : progress.size
        wrapMode: progress.phase === Downloads.Active ? Text.Wrap : Text.NoWrap
        maximumLineCount: 2
        elide: Text.ElideRight
    }

    Meter {
        Layout.fillWidth: true
        visible: progress.phase === Downloads.Active
        value: visible ? progress.downloads.progress : 0
        Accessible.name: qsTr("Downloaded so far")
    }
}
