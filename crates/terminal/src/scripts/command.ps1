# Runs one command in Windows PowerShell 5.1 or in PowerShell 7. It leaves the variables from before
# in `first`, and the folder and the variables from after in `second`.
# It is passed as an argument, so it has no double quotes.
# Given: HERMES_JOB, a folder with `command` in it, hermes_folder, and a hermes_set_NAME for each export.
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
$OutputEncoding = [Text.UTF8Encoding]::new($false)
# This fails where there is no console.
try { [Console]::OutputEncoding = $OutputEncoding; [Console]::InputEncoding = $OutputEncoding } catch {}
[Console]::SetError([Console]::Out)
if ($PSVersionTable.PSVersion.Major -lt 6) {
  foreach ($hermesName in 'Get-Content', 'Set-Content', 'Add-Content', 'Out-File') {
    $PSDefaultParameterValues[$hermesName + ':Encoding'] = 'UTF8'
  }
}
# A program on the PATH would win over a cmdlet that is not loaded yet.
Import-Module Microsoft.PowerShell.Management, Microsoft.PowerShell.Utility
Set-Location -LiteralPath $env:hermes_folder
$hermesJob = $env:HERMES_JOB
$env:HERMES_JOB = $env:hermes_folder = $null
foreach ($hermesName in @([Environment]::GetEnvironmentVariables().Keys) -like 'hermes_set_*') {
  $hermesValue = [Environment]::GetEnvironmentVariable($hermesName).Substring(1)
  if (-not $hermesValue) { $hermesValue = [NullString]::Value }
  [Environment]::SetEnvironmentVariable($hermesName.Substring(11), $hermesValue)
  [Environment]::SetEnvironmentVariable($hermesName, [NullString]::Value)
}
$hermesSave = {
  param($name, $text)
  foreach ($entry in [Environment]::GetEnvironmentVariables().GetEnumerator()) {
    $text += $entry.Key + '=' + $entry.Value + [char]0
  }
  [IO.File]::WriteAllText([IO.Path]::Combine($hermesJob, $name), $text)
}
& $hermesSave 'first' ''
$hermesCommand = [IO.File]::ReadAllText([IO.Path]::Combine($hermesJob, 'command'))
$ErrorActionPreference = 'Continue'
try {
  # It is parsed alone first, so that an unfinished one cannot take in the lines that are added.
  $null = [scriptblock]::Create($hermesCommand)
} catch {
  [Console]::WriteLine($_.Exception.GetBaseException().Message)
  exit 1
}
# Inside a `try`, a name that is not found would otherwise end the whole command.
$hermesCommand = [scriptblock]::Create($hermesCommand + '

$hermesSucceeded = $?
trap [Management.Automation.CommandNotFoundException] { if ($ErrorActionPreference -eq ''Stop'') { break } }')
$hermesSucceeded = $true
$hermesHasReturned = $false
. {
  try {
    . $hermesCommand
    $hermesHasReturned = $true
  } finally {
    & $hermesSave 'second' ($ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath + [char]10 + [char]0)
    # `exit` drops a table that is not printed yet, unless another one starts.
    if (-not $hermesHasReturned) { '' | Format-Wide -Force | Select-Object -First 1 }
  }
} | Out-Default
if (-not $hermesHasReturned) { exit 1 }
if ($hermesSucceeded) { exit 0 }
if ($LASTEXITCODE) { exit $LASTEXITCODE }
# With `2>&1`, Windows PowerShell takes any line on a program's stderr for a failure.
exit [int]($Error[0].FullyQualifiedErrorId -notlike 'NativeCommandError*')
