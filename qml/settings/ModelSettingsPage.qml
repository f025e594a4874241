pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

SettingsPage {
    id: page

    required property Settings settings
    required property ModelController models
    required property DraftOffer draftOffer

    function describeDrafter(): string {
        if (!settings.speed.speculate)
            return qsTr("None is in use, since Guess ahead is off under Speed and memory.");
        if (settings.speed.draftModel !== "")
            return settings.speed.draftModel.split("/").pop();
        if (models.drafter === "")
            return qsTr("None is in use. A much smaller model of the same family in your library makes the guesses, if memory allows.");
        return models.drafter === models.name ? qsTr("The model's own prediction head makes the guesses.")
                                              : qsTr("%1 makes the guesses.").arg(models.drafter);
    }

    scope: models.loaded ? qsTr("For %1, in every chat that uses it. Each model keeps its own.").arg(models.name)
                         : qsTr("For the next model that you open. Its template and draft model can be set once it has loaded.")

    NumberRow {
        setting: page.settings.context
        label: qsTr("Context length")
        // The capacity changes with the model, and so brings the cost up to date.
        explanation: qsTr("Tokens that the model remembers. %1")
                     .arg(page.models.capacity > 0 ? page.models.costOf(pending) : "")
        step: 1
        doubling: true
        from: Math.min(512, to / 4)
        to: Math.min(setting.maximum, 131072)
    }

    ColumnLayout {
        visible: page.models.loaded
        spacing: 4

        SettingHeader {
            label: qsTr("Draft model")
            chosen: page.settings.speed.draftModel !== ""
            defaultText: qsTr("auto")
            onResetRequested: page.settings.speed.draftModel = ""

            PushButton {
                objectName: "chooseDraftModel"
                implicitHeight: Theme.scaled(28)
                label: qsTr("Choose…")
                Accessible.name: qsTr("Choose a draft model")
                onClicked: chooser.choose()
            }
        }

        Caption {
            objectName: "draftModel"
            Layout.fillWidth: true
            text: page.models.draftProblem || page.describeDrafter()
            color: page.models.draftProblem ? Theme.danger : Theme.muted
        }

        RepeatedLayout {
            Layout.fillWidth: true
            model: page.draftOffer

            delegate: OfferLine {
                objectName: "draftOffer"
                reason: qsTr("%1 can guess for this model, which often makes replies faster.").arg(name)
                offers: page.draftOffer
            }
        }
    }

    TextRow {
        visible: page.models.loaded
        label: qsTr("Chat template")
        explanation: qsTr("Turns the messages into the prompt. Leave it empty to use the model's own.")
        placeholder: qsTr("Paste a Jinja template")
        value: page.settings.chatTemplate.source
        problem: page.settings.chatTemplate.sourceProblem
        onEdited: text => page.settings.chatTemplate.source = text
    }

    TextRow {
        visible: page.models.loaded
        label: qsTr("Template variables")
        explanation: qsTr("Values that the template reads, as JSON.")
        placeholder: '{"reasoning_effort": "low"}'
        value: page.settings.chatTemplate.variables
        problem: page.settings.chatTemplate.variablesProblem
        onEdited: text => page.settings.chatTemplate.variables = text
    }

    ModelChooser {
        id: chooser

        title: qsTr("Choose a draft model")
        lastModel: page.settings.speed.draftModel || page.models.lastPath
        onPicked: path => page.settings.speed.draftModel = path
    }
}
