import QtQuick
import Parlor

// Stands in for a reply until its first word.
Column {
    id: progress

    required property Gauges gauges
    required property bool queued
    required property bool waitingForModel
    required property bool startingTools

    readonly property bool isLong: visible && !queued && !gauges.writing && (gauges.looking || gauges.promptTokens > 128)

    function activity(): string {
        if (queued)
            return startingTools ? qsTr("Starting the tools' servers…") : qsTr("Waiting its turn…");
        if (isLong && gauges.looking)
            return qsTr("Looking… %1%").arg(Math.floor(100 * gauges.promptProgress));
        if (isLong)
            return qsTr("Reading… %L1 of %L2 tokens").arg(gauges.readTokens).arg(gauges.promptTokens);
        if (gauges.writing)
            return qsTr("Writing…");
        return waitingForModel ? qsTr("Waiting for the model…") : qsTr("Reading…");
    }

    spacing: 8

    PlainLabel {
        objectName: "promptProgress"
        anchors.left: parent.left
        color: Theme.muted
        text: progress.activity()
    }

    Meter {
        anchors.left: parent.left
        width: 220
        visible: progress.isLong
        value: progress.isLong ? progress.gauges.promptProgress : 0
        Accessible.name: qsTr("Prompt read")
    }
}
