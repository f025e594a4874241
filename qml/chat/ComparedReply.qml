import QtQuick
import Parlor

// One side of a comparison.
Card {
    id: side

    required property var versions
    required property bool inChat

    property int shown

    readonly property var version: versions[shown]
                                   ?? { text: "", thinking: "", model: "", stats: "", note: "", pending: false }

    signal kept

    component Tool: PushButton {
        implicitHeight: Theme.scaled(28)
        flat: true
    }

    color: Theme.background
    border.color: inChat ? Theme.accent : Theme.outline

    onShownChanged: page.contentY = 0

    PlainLabel {
        objectName: "comparedModel"
        anchors.left: parent.left
        anchors.right: steps.left
        anchors.margins: 14
        anchors.verticalCenter: steps.verticalCenter
        text: side.version.model || (side.version.pending ? qsTr("Waiting…") : qsTr("Reply"))
        font.weight: Font.DemiBold
        elide: Text.ElideMiddle
    }

    Row {
        id: steps

        anchors.top: parent.top
        anchors.right: parent.right
        anchors.margins: 6

        Tool {
            objectName: "previousCompared"
            iconName: "chevron-left"
            hint: qsTr("Previous version")
            enabled: side.shown > 0
            onClicked: side.shown--
        }

        Caption {
            anchors.verticalCenter: parent.verticalCenter
            text: qsTr("%L1 / %L2").arg(side.shown + 1).arg(side.versions.length)
        }

        Tool {
            objectName: "nextCompared"
            iconName: "chevron-right"
            hint: qsTr("Next version")
            enabled: side.shown < side.versions.length - 1
            onClicked: side.shown++
        }
    }

    ScrollingPage {
        id: page

        width: parent.width
        anchors.top: steps.bottom
        anchors.bottom: rule.top
        anchors.topMargin: 4
        contentHeight: column.height
        activeFocusOnTab: true
        Accessible.name: qsTr("Version %L1").arg(side.shown + 1)

        Column {
            id: column

            x: 14
            width: page.width - 28
            bottomPadding: 12
            spacing: 6

            ThinkingPart {
                width: parent.width
                visible: source !== ""
                source: side.version.thinking
                seconds: 0
                underWay: side.version.pending && side.version.text === ""
            }

            MessageText {
                objectName: "comparedText"
                width: parent.width
                markdown: true
                source: side.version.text
            }

            Caption {
                width: parent.width
                visible: text !== ""
                text: side.version.note
            }
        }
    }

    Rule {
        id: rule

        x: 1
        width: parent.width - 2
        anchors.bottom: parent.bottom
        anchors.bottomMargin: Math.max(keep.height, stats.height) + 16
    }

    Caption {
        id: stats

        anchors.left: parent.left
        anchors.right: keep.left
        anchors.margins: 14
        anchors.verticalCenter: keep.verticalCenter
        text: side.version.stats
        maximumLineCount: 3
        elide: Text.ElideRight
    }

    PushButton {
        id: keep

        objectName: "keepCompared"
        anchors.right: parent.right
        anchors.rightMargin: 8
        y: Math.round((rule.y + side.height - height) / 2)
        highlighted: side.inChat
        label: side.inChat ? qsTr("Keep this") : qsTr("Use this")
        hint: qsTr("Go on from this version")
        onClicked: side.kept()
    }
}
