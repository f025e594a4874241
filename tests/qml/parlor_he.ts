<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="he">
<context>
    <name>StatusBar</name>
    <message>
        <source>No model</source>
        <translation>אין מודל</translation>
    </message>
</context>
</TS>
