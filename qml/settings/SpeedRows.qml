pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

ColumnLayout {
    id: rows

    required property SpeedSettings settings
    required property ModelController models
    required property DraftOffer draftOffer

    function describeDrafter(): string {
        if (models.drafter === "")
            return qsTr("None is in use. A much smaller model of the same family in your library makes the guesses, if memory allows.");
        return models.drafter === models.name ? qsTr("The model's own prediction head makes the guesses.")
                                              : qsTr("%1 makes the guesses.").arg(models.drafter);
    }

    spacing: 16

    Rule {
        Layout.fillWidth: true
        Layout.topMargin: 4
    }

    PlainLabel {
        text: qsTr("Speed")
        font.pixelSize: Theme.headingSize
        font.weight: Font.DemiBold
    }

    ChoiceRow {
        label: qsTr("Read ahead")
        explanation: qsTr("Reads your message while you type, so that the reply starts at once.")
        options: [qsTr("Plugged in"), qsTr("Always"), qsTr("Never")]
        current: rows.settings.readAhead
        onChosen: index => rows.settings.readAhead = index
    }

    ChoiceRow {
        label: qsTr("Guess ahead")
        explanation: qsTr("Speculative decoding: several guessed tokens are checked at once. The model still picks each token, though rounding can tip a near tie.")
        options: [qsTr("Auto"), qsTr("Off")]
        current: rows.settings.speculate ? 0 : 1
        onChosen: index => rows.settings.speculate = index === 0
    }

    ColumnLayout {
        visible: rows.models.loaded && rows.settings.speculate
        spacing: 4

        SettingHeader {
            label: qsTr("Draft model")
            chosen: rows.settings.draftModel !== ""
            defaultText: qsTr("auto")
            onResetRequested: rows.settings.draftModel = ""

            PushButton {
                objectName: "chooseDraftModel"
                implicitHeight: Theme.scaled(28)
                label: qsTr("Choose…")
                Accessible.name: qsTr("Choose a draft model")
                onClicked: picker.open()
            }
        }

        Caption {
            objectName: "draftModel"
            Layout.fillWidth: true
            text: rows.models.draftProblem || rows.settings.draftModel.split("/").pop() || rows.describeDrafter()
            color: rows.models.draftProblem ? Theme.danger : Theme.muted
        }

        RepeatedLayout {
            Layout.fillWidth: true
            model: rows.draftOffer

            delegate: OfferLine {
                objectName: "draftOffer"
                reason: qsTr("%1 can guess for this model, which often makes replies faster.").arg(name)
                offers: rows.draftOffer
            }
        }
    }

    ChoiceRow {
        label: qsTr("Cache precision")
        explanation: qsTr("8 bits take about half the memory and disk, and are slightly less exact.")
        options: [qsTr("16 bits"), qsTr("8 bits")]
        current: rows.settings.smallCache ? 1 : 0
        onChosen: index => rows.settings.smallCache = index === 1
    }

    ChoiceRow {
        label: qsTr("Keep in memory")
        explanation: qsTr("Locked, the model is never swapped out, so it answers at once after a pause. Other programs get less memory.")
        options: [qsTr("If there is room"), qsTr("Locked")]
        current: rows.settings.lockWeights ? 1 : 0
        onChosen: index => rows.settings.lockWeights = index === 1
    }

    NumberRow {
        setting: rows.settings.cacheLimit
        label: qsTr("Saved caches (GB)")
        explanation: qsTr("Disk space for what the model has read, so that a chat reopens with no wait. 0 saves nothing.")
    }

    NumberRow {
        setting: rows.settings.idleMinutes
        label: qsTr("Unload when idle")
        explanation: rows.models.asleep ? qsTr("Unloaded for now. It loads again with your next message.")
                                        : qsTr("Minutes until the model frees its memory. It loads again by itself.")
        placeholder: qsTr("Never")
    }

    PushButton {
        objectName: "measureSpeeds"
        visible: rows.models.loaded && rows.models.hosts.length === 0
        label: qsTr("Measure the threads again")
        onClicked: rows.models.measureAgain()
    }

    ModelPicker {
        id: picker

        lastModel: rows.settings.draftModel || rows.models.lastPath
        title: qsTr("Choose a draft model")
        onPicked: path => rows.settings.draftModel = path
    }
}
