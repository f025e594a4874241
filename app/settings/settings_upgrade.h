#pragma once

namespace parlor::app {

class Notes;
class SettingsFile;

/// Version 1 of settings.ini held the new chat's unsent text, the presets and each model's values, which are now notes.
/// It also held values for any model, which, if no model has them, go to the one last open. Nothing leaves the file
/// until the notes are on the disk.
void upgradeSettings(SettingsFile& file, Notes& notes);

} // namespace parlor::app
