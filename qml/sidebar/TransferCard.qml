import QtQuick
import QtQuick.Layouts
import Parlor

// How far an import or an export has come, and then how it went.
Rectangle {
    id: card

    required property Transfers transfers
    // A report that is longer scrolls.
    property real tallestReport: Theme.scaled(170)

    readonly property bool failed: transfers.problem !== ""
    readonly property string outcome: (transfers.problem + "\n\n" + transfers.report).trim()
    // Most single chats are in before a bar could be read.
    property bool slow: false

    objectName: "transferCard"
    visible: slow || outcome !== ""
    implicitHeight: rows.implicitHeight + 12
    radius: 10
    color: failed ? Theme.dangerSoft : Theme.accentSoft
    onOutcomeChanged: page.contentY = 0

    Timer {
        interval: 250
        running: card.transfers.busy
        onTriggered: card.slow = true
    }

    Connections {
        target: card.transfers

        function onBusyChanged(): void {
            card.slow = false;
        }
    }

    ColumnLayout {
        id: rows

        anchors.left: parent.left
        anchors.leftMargin: 14
        y: 6
        width: parent.width - 20
        spacing: 0

        RowLayout {
            visible: card.slow
            spacing: 14

            ColumnLayout {
                Layout.topMargin: 4
                Layout.bottomMargin: 6
                spacing: 6

                PlainLabel {
                    objectName: "transferStatus"
                    Layout.fillWidth: true
                    text: card.transfers.status
                    elide: Text.ElideMiddle
                }

                Meter {
                    objectName: "transferProgress"
                    Layout.fillWidth: true
                    value: card.transfers.progress
                    Accessible.name: card.transfers.status
                }
            }

            PushButton {
                objectName: "stopTransfer"
                implicitHeight: Theme.scaled(28)
                label: qsTr("Stop")
                onClicked: card.transfers.stop()
            }
        }

        RowLayout {
            visible: card.outcome !== ""
            spacing: 10
            Accessible.role: Accessible.AlertMessage
            Accessible.name: card.outcome.split("\n", 1)[0]

            Icon {
                Layout.alignment: Qt.AlignTop
                Layout.topMargin: 6
                name: card.failed ? "warning" : "info"
                color: card.failed ? Theme.danger : Theme.accent
            }

            ScrollingPage {
                id: page

                objectName: "transferPage"
                Layout.fillWidth: true
                Layout.preferredHeight: Math.min(contentHeight, card.tallestReport)
                Layout.alignment: Qt.AlignTop
                Layout.topMargin: 6
                Layout.bottomMargin: 6
                contentHeight: report.implicitHeight
                focus: false
                activeFocusOnTab: activeFocus || contentHeight > height
                Accessible.name: qsTr("Report")

                SelectableText {
                    id: report

                    objectName: "transferReport"
                    width: page.width - 12
                    text: card.outcome
                    Accessible.role: Accessible.StaticText
                    Accessible.name: text
                }
            }

            PushButton {
                objectName: "dismissTransfer"
                Layout.alignment: Qt.AlignTop
                implicitHeight: 28
                flat: true
                iconName: "close"
                hint: qsTr("Dismiss")
                onClicked: card.transfers.dismiss()
            }
        }
    }
}
