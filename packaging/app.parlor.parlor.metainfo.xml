<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.parlor.parlor</id>
  <name>Parlor</name>
  <summary>Chat with language models on your own computer</summary>
  <developer_name>The Parlor authors</developer_name>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Parlor runs language models on your computer's processor. It needs no graphics card and no account, and your
      chats stay on your computer.
    </p>
    <ul>
      <li>Get a model in one click, or open a GGUF file or a Hugging Face folder</li>
      <li>Search, edit, branch and export your chats</li>
      <li>Ask about documents, spreadsheets, slides, books and saved web pages</li>
      <li>Serve a model to your editor through a local API</li>
    </ul>
  </description>
  <launchable type="desktop-id">parlor.desktop</launchable>
  <provides>
    <binary>parlor</binary>
    <binary>parlor-cli</binary>
    <mediatype>application/x-gguf</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
