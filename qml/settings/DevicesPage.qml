pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

SettingsPage {
    id: page

    required property SpeedSettings settings
    required property ModelController models

    readonly property DeviceList devices: models.devices

    function describe(speed: real): string {
        return speed.toLocaleString(Qt.locale(), "f", speed < 100 ? 1 : 0);
    }

    scope: qsTr("Where models run, from the next reply on. Any speeds are the loaded model's, estimated from a few of its layers.")

    Component.onCompleted: devices.look()

    ColumnLayout {
        spacing: 6

        DeviceRow {
            Layout.fillWidth: true
            name: qsTr("Auto")
            details: qsTr("The fastest for each model. A GPU must first give the same results as the CPU.")
            chosen: page.settings.device === "auto"
            onClicked: page.settings.device = "auto"
        }

        RepeatedLayout {
            Layout.fillWidth: true
            spacing: 6
            // By number, so that a row keeps the focus while its figures change.
            model: page.devices.rows.length

            delegate: DeviceRow {
                required property int index
                readonly property var device: page.devices.rows[index] ?? page.devices.rows[0]

                Layout.fillWidth: true
                enabled: device.isUsable
                name: device.name
                details: device.details
                problem: device.problem
                speeds: device.reading > 0 ? qsTr("Reads %1 and writes %2 tokens a second")
                                             .arg(page.describe(device.reading)).arg(page.describe(device.writing)) : ""
                inUse: device.isInUse
                chosen: page.settings.device === device.setting
                onClicked: page.settings.device = device.setting
            }
        }

        Caption {
            objectName: "deviceState"
            Layout.fillWidth: true
            text: page.devices.looking ? qsTr("Looking for GPUs…")
                : page.models.loading ? qsTr("Loading %1, and trying it on any GPU that is new to it…").arg(page.models.loadingName)
                : page.devices.absence || (page.devices.shared ? qsTr("In use: %1").arg(page.models.compute) : "")
        }
    }

    NumberRow {
        setting: page.settings.gpuLayers
        label: qsTr("Most layers on a GPU")
        explanation: qsTr("Auto is all that fit, and the CPU takes the rest. Fewer leave more of a card's memory to other programs.")
        placeholder: qsTr("Auto")
    }

    PushButton {
        objectName: "measureDevices"
        enabled: !page.models.loading
        label: qsTr("Measure the devices again")
        onClicked: page.models.measureDevices()
    }
}
