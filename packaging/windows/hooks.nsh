; Tauri's installer looks after the window. These hooks look after the command beside it.

; Windows cannot overwrite a program that runs, but it can rename one. So a chat in a terminal, the
; gateway and `hermes update` itself all go on, and the next installer deletes their old file.
!macro NSIS_HOOK_PREINSTALL
  ; The user may cancel at this question, so it must come before anything is moved.
  !insertmacro CheckIfAppIsRunning "$INSTDIR\${MAINBINARYNAME}.exe" "${PRODUCTNAME}"
  Delete "$INSTDIR\*.tmp.old"
  Delete "$INSTDIR\hermes.exe"
  ${If} ${FileExists} "$INSTDIR\hermes.exe"
    GetTempFileName $0 $INSTDIR
    Rename "$INSTDIR\hermes.exe" "$0.old"
    Delete $0
  ${EndIf}
!macroend

!macro NSIS_HOOK_PREUNINSTALL
  !insertmacro CheckIfAppIsRunning "$INSTDIR\hermes.exe" "${PRODUCTNAME}"
  Delete "$INSTDIR\*.tmp.old"
!macroend
