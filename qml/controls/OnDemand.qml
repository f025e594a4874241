import QtQuick

// Makes its item only while it is `active`, and takes no room otherwise. A chat has many messages, and most of them
// need few of their parts. Qt 6.4 loads no bound component, so the files that use this tell qmllint to allow
// unqualified access.
Loader {
    visible: active
}
