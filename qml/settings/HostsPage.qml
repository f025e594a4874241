pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

SettingsPage {
    id: page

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

    scope: qsTr("For the whole app: every model that you open is spread over these computers.")

    Caption {
        Layout.fillWidth: true
        text: qsTr("They pool their memory for a large model. Their traffic goes through SSH, and no port is opened. Each can read the chat and run programs as you on the others, so list only computers that you trust.")
    }

    TextRow {
        id: list

        label: qsTr("Hosts")
        explanation: qsTr("One on each line; localhost is this computer. The others need SSH with a key, parlor-worker, and the model at the same path.")
        placeholder: "localhost"
        value: page.settings.list
        problem: page.settings.problem
        onEdited: text => page.settings.list = text
    }

    RepeatedLayout {
        Layout.fillWidth: true
        spacing: page.spacing
        model: page.models.hosts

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
                    text: page.describeLayers(host.modelData.firstLayer, host.modelData.layers)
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
        visible: page.models.hostFailed
        text: page.models.problem
        color: Theme.danger
    }

    FocusScope {
        id: buttons

        Layout.fillWidth: true
        visible: page.models.hostFailed || page.settings.on || page.settings.canApply
        implicitHeight: flow.implicitHeight

        Flow {
            id: flow

            width: parent.width
            spacing: 6

            HostChoices {
                models: page.models
                onChosen: page.keepFocus()
            }

            PushButton {
                objectName: "spreadOverHosts"
                visible: page.settings.canApply && !page.models.hostFailed
                label: qsTr("Use these hosts")
                highlighted: true
                onClicked: {
                    page.keepFocus();
                    page.settings.spread(true);
                }
            }

            PushButton {
                objectName: "stopSpreading"
                visible: page.settings.on && !page.models.hostFailed
                label: qsTr("Use this computer alone")
                onClicked: {
                    page.keepFocus();
                    page.settings.spread(false);
                }
            }
        }
    }
}
