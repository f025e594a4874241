// qmllint disable unqualified

import QtQuick
import QtQuick.Layouts
import Parlor

// The row under a message.
RowLayout {
    id: actions

    required property Chat chat
    required property int row
    required property bool fromUser
    required property string source
    required property string stats
    required property int branch
    required property int branches
    required property bool streaming
    required property bool hovered
    required property bool thinking
    required property bool inside
    required property int instalment

    // The buttons under the user's own messages keep their room, and stay within reach of the keyboard.
    readonly property bool revealed: !fromUser || hovered || copy.activeFocus || edit.activeFocus || remove.activeFocus

    signal editRequested
    signal insideToggled
    signal removalRequested
    signal otherModelRequested
    signal comparisonRequested

    component Tool: PushButton {
        implicitHeight: Theme.scaled(28)
        flat: true
    }

    height: Theme.scaled(28)
    spacing: 0
    layoutDirection: fromUser ? Qt.RightToLeft : Qt.LeftToRight

    OnDemand {
        active: actions.branches > 1

        sourceComponent: Row {
            Tool {
                objectName: "previousBranch"
                iconName: "chevron-left"
                hint: qsTr("Previous version")
                enabled: actions.branch > 0
                onClicked: actions.chat.stepBranch(actions.row, -1)
            }

            Caption {
                objectName: "branchNumber"
                anchors.verticalCenter: parent.verticalCenter
                text: qsTr("%L1 / %L2").arg(actions.branch + 1).arg(actions.branches)
            }

            Tool {
                objectName: "nextBranch"
                iconName: "chevron-right"
                hint: qsTr("Next version")
                enabled: actions.branch < actions.branches - 1
                onClicked: actions.chat.stepBranch(actions.row, 1)
            }

            Tool {
                objectName: "compare"
                visible: !actions.fromUser
                iconName: "columns"
                hint: qsTr("Compare side by side")
                onClicked: actions.comparisonRequested()
            }
        }
    }

    Row {
        visible: !actions.streaming
        opacity: actions.revealed ? 1 : 0

        CopyButton {
            id: copy

            objectName: actions.fromUser ? "copyMessage" : "copyReply"
            source: actions.source
        }

        Tool {
            id: edit

            objectName: "edit"
            iconName: "pencil"
            hint: qsTr("Edit")
            onClicked: actions.editRequested()
        }

        OnDemand {
            active: !actions.fromUser

            sourceComponent: Row {
                Tool {
                    objectName: "regenerate"
                    iconName: "reset"
                    hint: qsTr("Regenerate")
                    onClicked: actions.chat.regenerate(actions.row)
                }

                Tool {
                    objectName: "regenerateWith"
                    iconName: "model"
                    hint: qsTr("Regenerate with another model")
                    onClicked: actions.otherModelRequested()
                }
            }
        }

        Tool {
            id: remove

            objectName: "deleteMessage"
            enabled: !actions.chat.replying
            iconName: "trash"
            hint: actions.branches > 1 ? qsTr("Delete this version, and what follows it")
                : actions.fromUser ? qsTr("Delete, with its reply") : qsTr("Delete")
            onClicked: actions.removalRequested()
        }
    }

    OnDemand {
        active: !actions.fromUser && (!actions.streaming || actions.inside)

        sourceComponent: Tool {
            objectName: "lookInside"
            checked: actions.inside
            iconName: "eye"
            hint: actions.inside ? qsTr("Back to the reply (Ctrl+I)") : qsTr("Look inside (Ctrl+I)")
            onClicked: actions.insideToggled()
        }
    }

    OnDemand {
        active: actions.instalment > 1 && !actions.streaming

        sourceComponent: Tool {
            objectName: "copyParts"
            label: qsTr("Copy parts 1–%L1").arg(actions.instalment)
            onClicked: Clipboard.copy(actions.chat.messages.instalmentsUpTo(actions.row))
        }
    }

    // Under the thinking, where a view that follows it stays.
    OnDemand {
        Layout.leftMargin: 6
        active: actions.thinking

        sourceComponent: Tool {
            objectName: "answerNow"
            flat: false
            label: qsTr("Answer now")
            hint: qsTr("End the thinking (Ctrl+.)")
            onClicked: actions.chat.answerNow()
        }
    }

    Caption {
        objectName: "stats"
        Layout.fillWidth: true
        Layout.leftMargin: 6
        text: actions.stats
        maximumLineCount: 2
        elide: Text.ElideRight
    }
}
