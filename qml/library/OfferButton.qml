import QtQuick
import Parlor

// The next step with a model that can be downloaded.
PushButton {
    id: button

    required property OfferList offers
    required property int row
    required property int phase
    required property bool warned
    property bool recommended: false

    readonly property bool underWay: phase === Downloads.Active || phase === Downloads.Waiting

    signal openRequested

    highlighted: recommended && !underWay && !warned
    iconName: underWay || phase === Downloads.Finished ? "" : "download"
    label: phase === Downloads.Active ? qsTr("Pause")
         : phase === Downloads.Waiting ? qsTr("Cancel")
         : phase === Downloads.Paused ? qsTr("Resume")
         : phase === Downloads.Finished ? qsTr("Open")
         : warned ? qsTr("Download anyway") : qsTr("Download")

    onClicked: {
        if (underWay)
            offers.pause(row);
        else if (phase === Downloads.Finished)
            openRequested();
        else
            offers.download(row);
    }
}
