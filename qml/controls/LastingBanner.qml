import QtQuick
import Parlor

// A problem that goes by itself once it is mended. Dismissed, it stays away until its cause changes.
Banner {
    required property string cause
    property bool hidden: false

    problem: true
    text: hidden ? "" : cause
    onCauseChanged: hidden = false
    onDismissed: hidden = true
}
