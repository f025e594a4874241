import QtQuick
import Parlor

SettingsPage {
    id: page

    required property ChatValues values

    scope: qsTr("For this chat, and for new chats with its model. Each value follows the model until you change it.")

    NumberRow {
        setting: page.values.replyLimit
        label: qsTr("Reply limit")
        explanation: qsTr("The most tokens in one reply. Auto allows %1, and ends one that repeats itself.")
                     .arg(setting.defaultText)
        placeholder: qsTr("Auto")
    }

    NumberRow {
        setting: page.values.thinkingBudget
        label: qsTr("Thinking budget")
        explanation: qsTr("After this many tokens of thinking, the model must answer.")
        placeholder: qsTr("No limit")
    }

    NumberRow {
        setting: page.values.topK
        label: qsTr("Top-k")
        explanation: qsTr("Picks among this many likeliest tokens. 0 is off.")
        step: 1
        to: 200
    }

    NumberRow {
        setting: page.values.topP
        label: qsTr("Top-p")
        explanation: qsTr("Keeps the likeliest tokens that add up to this probability. 1 is off.")
        step: 0.01
    }

    NumberRow {
        setting: page.values.minP
        label: qsTr("Min-p")
        explanation: qsTr("Drops tokens under this share of the best one's probability. 0 is off.")
        step: 0.01
    }

    NumberRow {
        setting: page.values.repeatPenalty
        label: qsTr("Repeat penalty")
        explanation: qsTr("Makes recent tokens less likely. 1 is off.")
        step: 0.01
        from: 1
    }

    NumberRow {
        setting: page.values.presencePenalty
        label: qsTr("Presence penalty")
        explanation: qsTr("Steers away from tokens used at all. 0 is off.")
        step: 0.05
    }

    NumberRow {
        setting: page.values.frequencyPenalty
        label: qsTr("Frequency penalty")
        explanation: qsTr("Steers away from tokens used often. 0 is off.")
        step: 0.05
    }

    NumberRow {
        setting: page.values.repeatLastN
        label: qsTr("Penalty window")
        explanation: qsTr("How many of the latest tokens the penalties look at. −1 is all.")
    }

    NumberRow {
        setting: page.values.seed
        label: qsTr("Seed")
        explanation: qsTr("The same seed gives the same reply again.")
        placeholder: qsTr("Random")
    }
}
