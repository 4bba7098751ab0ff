mod against_bash;
mod judging;
mod powershell;
