import QtQuick
import QtQuick.Layouts
import Parlor

SettingsPage {
    id: page

    required property Settings settings
    required property ModelController models

    scope: qsTr("For the whole app, with every chat and model.")

    ChoiceRow {
        label: qsTr("Read ahead")
        explanation: qsTr("Reads your message while you type, so that the reply starts at once.")
        options: [qsTr("Plugged in"), qsTr("Always"), qsTr("Never")]
        current: page.settings.speed.readAhead
        onChosen: index => page.settings.speed.readAhead = index
    }

    ChoiceRow {
        label: qsTr("Guess ahead")
        explanation: qsTr("Speculative decoding: several guessed tokens are checked at once. The model still picks each token, though rounding can tip a near tie.")
        options: [qsTr("Auto"), qsTr("Off")]
        current: page.settings.speed.speculate ? 0 : 1
        onChosen: index => page.settings.speed.speculate = index === 0
    }

    ChoiceRow {
        label: qsTr("Cache precision")
        explanation: qsTr("8 bits take about half the memory and disk, and are slightly less exact.")
        options: [qsTr("16 bits"), qsTr("8 bits")]
        current: page.settings.speed.smallCache ? 1 : 0
        onChosen: index => page.settings.speed.smallCache = index === 1
    }

    ChoiceRow {
        label: qsTr("Keep in memory")
        explanation: qsTr("Locked, the model is never swapped out, so it answers at once after a pause. Other programs get less memory.")
        options: [qsTr("If there is room"), qsTr("Locked")]
        current: page.settings.speed.lockWeights ? 1 : 0
        onChosen: index => page.settings.speed.lockWeights = index === 1
    }

    NumberRow {
        setting: page.settings.speed.cacheLimit
        label: qsTr("Saved caches (GB)")
        explanation: qsTr("Disk space for what the model has read, so that a chat reopens with no wait. 0 saves nothing.")
    }

    NumberRow {
        setting: page.settings.speed.idleMinutes
        label: qsTr("Unload when idle")
        explanation: page.models.asleep ? qsTr("Unloaded for now. It loads again with your next message.")
                                        : qsTr("Minutes until the model frees its memory. It loads again by itself.")
        placeholder: qsTr("Never")
    }

    ChoiceRow {
        label: qsTr("Compute")
        explanation: page.models.loaded
                     ? qsTr("Auto picks the fastest code. In use: %1").arg(page.models.compute)
                     : qsTr("Auto picks the fastest code for this CPU.")
        options: [qsTr("Auto"), qsTr("OpenBLAS only")]
        current: page.settings.blasOnly ? 1 : 0
        onChosen: index => page.settings.blasOnly = index === 1
    }

    Column {
        Layout.fillWidth: true
        visible: page.models.speeds.trials.length > 0
        spacing: 6

        PlainLabel {
            text: qsTr("Measured speeds")
            font.weight: Font.Medium
        }

        Caption {
            width: parent.width
            text: qsTr("Of the loaded model. While the panel's Threads is Auto, the fastest numbers are used.")
        }

        ThreadSpeeds {
            width: parent.width
            speeds: page.models.speeds
        }
    }

    PushButton {
        objectName: "measureSpeeds"
        visible: page.models.loaded && page.models.hosts.length === 0
        label: qsTr("Measure the threads again")
        onClicked: page.models.measureAgain()
    }
}
