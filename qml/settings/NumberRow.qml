import QtQuick
import QtQuick.Layouts
import Parlor

// A number to type or slide, with a line that explains it and a way back to its default.
ColumnLayout {
    id: row

    required property NumberSetting setting
    required property string label
    required property string explanation

    // Without a step there is no slider. On a doubling one, each step doubles the value.
    property real step: 0
    property bool doubling: false
    property real from: setting.minimum
    property real to: setting.maximum
    // Shown in place of the default, where there is none.
    property string placeholder
    // What is being typed or dragged to, before it is applied.
    readonly property real pending: Number(field.text) || setting.value

    function takeFocus(): void {
        field.forceActiveFocus(Qt.TabFocusReason);
    }

    function showValue(): void {
        field.text = placeholder && !setting.chosen ? "" : setting.text;
        field.edited = false;
        field.invalid = false;
    }

    function commit(): void {
        if (!field.edited)
            return;
        if (setting.enter(field.text))
            showValue();
        else
            field.invalid = true;
    }

    spacing: 2

    Component.onCompleted: showValue()

    Connections {
        target: row.setting

        function onChanged(): void {
            row.showValue();
        }
    }

    SettingHeader {
        label: row.label
        chosen: row.setting.chosen
        defaultText: row.placeholder || row.setting.defaultText
        onResetRequested: row.setting.reset()

        LineField {
            id: field

            property bool edited: false

            objectName: row.label
            implicitWidth: Theme.scaled(76)
            implicitHeight: Theme.scaled(28)
            horizontalAlignment: TextInput.AlignRight
            placeholderText: row.placeholder
            inputMethodHints: Qt.ImhFormattedNumbersOnly
            Accessible.name: row.label
            Accessible.description: row.explanation
            onTextEdited: edited = true
            onEditingFinished: {
                if (!menuOpen)
                    row.commit();
            }
            onActiveFocusChanged: {
                if (activeFocus && !menuOpen)
                    selectAll();
            }
        }
    }

    ValueSlider {
        objectName: row.label + " slider"
        Layout.fillWidth: true
        visible: row.step > 0
        from: row.doubling ? Math.log2(row.from) : row.from
        to: row.doubling ? Math.ceil(Math.log2(row.to)) : row.to
        // Depends on `to`, or a value cut down by a shorter range would stay so in a longer one.
        value: Math.min(to, row.doubling ? Math.log2(row.setting.value) : row.setting.value)
        stepSize: row.step
        Accessible.name: row.label

        // A doubling value is costly to apply, so it waits for the release.
        onMoved: {
            if (!row.doubling)
                row.setting.set(value);
            else
                field.text = String(Math.min(2 ** Math.round(value), row.to));
        }
        onPressedChanged: {
            if (row.doubling && !pressed) {
                row.setting.set(2 ** Math.round(value));
                row.showValue();
            }
        }
    }

    Caption {
        Layout.fillWidth: true
        text: field.invalid ? row.setting.rangeHint : row.explanation
        color: field.invalid ? Theme.danger : Theme.muted
    }
}
