import QtQuick
import QtQuick.Layouts
import Parlor

Rectangle {
    id: bar

    required property Chat chat
    required property ModelController models
    required property Catalogue catalogue

    readonly property Gauges gauges: chat.gauges

    signal shortcutsRequested

    implicitHeight: Theme.controlHeight
    color: Theme.panel

    Rule {
        width: parent.width
    }

    RowLayout {
        anchors.fill: parent
        anchors.leftMargin: 20
        anchors.rightMargin: 8
        spacing: 8

        Icon {
            name: "bolt"
            size: 14
            color: bar.chat.replying ? Theme.accent : Theme.muted
        }

        Caption {
            objectName: "speedGauge"
            Layout.preferredWidth: Theme.scaled(88)
            wrapMode: Text.NoWrap
            color: bar.chat.replying ? Theme.text : Theme.muted
            text: qsTr("%1 tokens/s").arg(bar.gauges.tokensPerSecond > 0
                                          ? bar.gauges.tokensPerSecond.toLocaleString(Qt.locale(), "f", 1) : "–")
        }

        Sparkline {
            objectName: "speedGraph"
            values: bar.gauges.speeds
            capacity: bar.gauges.mostSpeeds
            color: bar.chat.replying ? Theme.accent : Theme.outline
            Accessible.name: qsTr("Tokens a second, over the latest seconds")
        }

        Caption {
            objectName: "deviceGauge"
            wrapMode: Text.NoWrap
            text: bar.models.devices.inUse
            Accessible.description: bar.models.compute

            HoverHandler {
                id: deviceHover
            }

            Hint {
                visible: deviceHover.hovered
                text: bar.models.compute
            }
        }

        Caption {
            Layout.fillWidth: true
            text: bar.catalogue.downloading ? qsTr("Downloading · %1").arg(bar.catalogue.progressText) : ""
            horizontalAlignment: Text.AlignHCenter
            wrapMode: Text.NoWrap
            elide: Text.ElideRight
        }

        Caption {
            text: qsTr("Context")
        }

        Meter {
            objectName: "fillMeter"
            Layout.preferredWidth: 120
            value: bar.models.loaded ? bar.gauges.usedTokens / bar.models.capacity : 0
            pinned: bar.models.loaded ? bar.gauges.pinnedTokens / bar.models.capacity : 0
            Accessible.name: qsTr("Context")
            Accessible.description: fillHint.text

            HoverHandler {
                id: fillHover

                margin: 12
            }

            Hint {
                id: fillHint

                visible: fillHover.hovered && bar.models.loaded
                text: qsTr("%L1 pinned · %L2 used · %L3 free").arg(bar.gauges.pinnedTokens)
                      .arg(bar.gauges.usedTokens - bar.gauges.pinnedTokens)
                      .arg(bar.models.capacity - bar.gauges.usedTokens)
            }
        }

        Caption {
            objectName: "cacheGauge"
            // As wide as when full, so that the bar holds still while the count grows.
            Layout.preferredWidth: fullCache.advanceWidth + 4
            horizontalAlignment: Text.AlignRight
            wrapMode: Text.NoWrap
            text: bar.models.loaded ? qsTr("%L1 / %L2 tokens").arg(bar.gauges.usedTokens).arg(bar.models.capacity)
                                    : qsTr("No model")

            TextMetrics {
                id: fullCache

                font.pixelSize: Theme.smallSize
                text: bar.models.loaded ? qsTr("%L1 / %L2 tokens").arg(bar.models.capacity).arg(bar.models.capacity)
                                        : qsTr("No model")
            }
        }

        PushButton {
            objectName: "showShortcuts"
            implicitHeight: Theme.scaled(26)
            flat: true
            iconName: "keyboard"
            hint: qsTr("Keyboard shortcuts (F1)")
            onClicked: bar.shortcutsRequested()
        }
    }
}
