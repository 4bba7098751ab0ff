; Our hooks, at their places in Tauri's installer. That one is a 32-bit program with a plug-in from
; GitHub, so it can be neither built offline nor run by a 64-bit Wine.
Target amd64-unicode
SetCompress off
RequestExecutionLevel user
OutFile "${OUTPUT}"
InstallDirRegKey HKCU "Software\Hermes stand-in" ""
!include LogicLib.nsh
!define PRODUCTNAME "Hermes MCP"
!define MAINBINARYNAME "hermes-desktop"
; Tauri's macro asks Windows' Restart Manager, which Wine does not have.
!macro CheckIfAppIsRunning path product
!macroend
!include "../../../packaging/windows/hooks.nsh"

Section Install
  SetOutPath $INSTDIR
  !insertmacro NSIS_HOOK_PREINSTALL
  File "${COMMAND}"
  WriteRegStr HKCU "Software\Hermes stand-in" "" $INSTDIR
  WriteUninstaller "$INSTDIR\uninstall.exe"
SectionEnd

Section Uninstall
  !insertmacro NSIS_HOOK_PREUNINSTALL
  Delete "$INSTDIR\hermes.exe"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
SectionEnd
