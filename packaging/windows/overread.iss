; UNTESTED: this recipe has never been compiled or run.
; After `python packaging\dev.py build`, with Inno Setup 6:
;   iscc /DSource=<the built folder> /DVersion=<version> packaging\windows\overread.iss
; It installs for one user, without administrator rights. Removing it leaves the workspaces.

[Setup]
AppId={{6B0C4F0E-5D57-4B0A-9D53-0E6A1C7F42B9}
AppName=Overread
AppVersion={#Version}
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
DefaultDirName={autopf}\Overread
DisableProgramGroupPage=yes
LicenseFile={#Source}\LICENSE
OutputBaseFilename=overread-{#Version}-setup
OutputDir={#Source}\..
PrivilegesRequired=lowest
SolidCompression=yes
UninstallDisplayIcon={app}\overread-window.exe

[InstallDelete]
; Libraries of an earlier release must not be found by this one.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Source}\*"; DestDir: "{app}"; Flags: ignoreversion recursesubdirs
Source: "{src}\overread-models\*"; DestDir: "{app}\overread-models"; Flags: external recursesubdirs skipifsourcedoesntexist

[Icons]
Name: "{autoprograms}\Overread"; Filename: "{app}\overread-window.exe"

[Run]
Filename: "{app}\overread-window.exe"; Description: "Open Overread"; Flags: postinstall nowait skipifsilent
