pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

ColumnLayout {
    id: rows

    required property HostSettings settings
    required property ModelController models

    function describeLayers(first: int, count: int): string {
        if (count <= 1)
            return count === 0 ? qsTr("No layers") : qsTr("Layer %1").arg(first + 1);
        return qsTr("Layers %1–%2").arg(first + 1).arg(first + count);
    }

    // The button that was pressed is about to vanish.
    function keepFocus(): void {
        if (buttons.activeFocus)
            list.nextItemInFocusChain(true).forceActiveFocus(Qt.TabFocusReason);
    }

    spacing: 16

    Rule {
        Layout.fillWidth: true
        Layout.topMargin: 4
    }

    ColumnLayout {
        spacing: 4

        PlainLabel {
            text: qsTr("Several computers")
            font.pixelSize: Theme.headingSize
            font.weight: Font.DemiBold
        }

        Caption {
            Layout.fillWidth: true
            text: qsTr("They pool their memory for a large model. Their traffic goes through SSH, and no port is opened. Each can read the chat and run programs as you on the others, so list only computers that you trust.")
        }
    }

    TextRow {
        id: list

        label: qsTr("Hosts")
        explanation: qsTr("One on each line; localhost is this computer. The others need SSH with a key, parlor-worker, and the model at the same path.")
        placeholder: "localhost"
        value: rows.settings.list
        problem: rows.settings.problem
        onEdited: text => rows.settings.list = text
    }

    RepeatedLayout {
        Layout.fillWidth: true
        spacing: rows.spacing
        model: rows.models.hosts

        delegate: ColumnLayout {
            id: host

            required property var modelData

            spacing: 4

            RowLayout {
                PlainLabel {
                    objectName: "hostName"
                    Layout.fillWidth: true
                    text: host.modelData.name
                    font.weight: Font.Medium
                    elide: Text.ElideMiddle
                }

                PlainLabel {
                    objectName: "hostLayers"
                    text: rows.describeLayers(host.modelData.firstLayer, host.modelData.layers)
                }
            }

            Meter {
                Layout.fillWidth: true
                value: host.modelData.fill
                Accessible.name: memory.text
            }

            Caption {
                id: memory

                objectName: "hostMemory"
                Layout.fillWidth: true
                text: qsTr("Weights take %1 of its free %2.").arg(host.modelData.weights).arg(host.modelData.free)
            }
        }
    }

    Caption {
        objectName: "hostProblem"
        Layout.fillWidth: true
        visible: rows.models.hostFailed
        text: rows.models.problem
        color: Theme.danger
    }

    FocusScope {
        id: buttons

        Layout.fillWidth: true
        visible: rows.models.hostFailed || rows.settings.on || rows.settings.canApply
        implicitHeight: flow.implicitHeight

        Flow {
            id: flow

            width: parent.width
            spacing: 6

            HostChoices {
                models: rows.models
                onChosen: rows.keepFocus()
            }

            PushButton {
                objectName: "spreadOverHosts"
                visible: rows.settings.canApply && !rows.models.hostFailed
                label: qsTr("Use these hosts")
                highlighted: true
                onClicked: {
                    rows.keepFocus();
                    rows.settings.spread(true);
                }
            }

            PushButton {
                objectName: "stopSpreading"
                visible: rows.settings.on && !rows.models.hostFailed
                label: qsTr("Use this computer alone")
                onClicked: {
                    rows.keepFocus();
                    rows.settings.spread(false);
                }
            }
        }
    }
}
