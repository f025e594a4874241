import QtQuick
import QtQuick.Layouts
import Parlor

ColumnLayout {
    id: rows

    required property ChatValues values

    spacing: 16

    NumberRow {
        setting: rows.values.topK
        label: qsTr("Top-k")
        explanation: qsTr("Picks among this many likeliest tokens. 0 is off.")
        step: 1
        to: 200
    }

    NumberRow {
        setting: rows.values.topP
        label: qsTr("Top-p")
        explanation: qsTr("Keeps the likeliest tokens that add up to this probability. 1 is off.")
        step: 0.01
    }

    NumberRow {
        setting: rows.values.minP
        label: qsTr("Min-p")
        explanation: qsTr("Drops tokens under this share of the best one's probability. 0 is off.")
        step: 0.01
    }

    NumberRow {
        setting: rows.values.repeatPenalty
        label: qsTr("Repeat penalty")
        explanation: qsTr("Makes recent tokens less likely. 1 is off.")
        step: 0.01
        from: 1
    }

    NumberRow {
        setting: rows.values.presencePenalty
        label: qsTr("Presence penalty")
        explanation: qsTr("Steers away from tokens used at all. 0 is off.")
        step: 0.05
    }

    NumberRow {
        setting: rows.values.frequencyPenalty
        label: qsTr("Frequency penalty")
        explanation: qsTr("Steers away from tokens used often. 0 is off.")
        step: 0.05
    }

    NumberRow {
        setting: rows.values.repeatLastN
        label: qsTr("Penalty window")
        explanation: qsTr("How many of the latest tokens the penalties look at. −1 is all.")
    }

    NumberRow {
        setting: rows.values.seed
        label: qsTr("Seed")
        explanation: qsTr("The same seed gives the same reply again.")
        placeholder: qsTr("Random")
    }
}
