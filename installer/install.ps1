<#
.SYNOPSIS
Installs Skipline from a release archive, once the archive's SHA-256 has been checked.

.EXAMPLE
powershell -ExecutionPolicy Bypass -File install.ps1 skipline-0.1.0-x86_64-pc-windows-msvc.zip --no-models
#>
[CmdletBinding(PositionalBinding = $false)]
param(
    [Parameter(Mandatory = $true, Position = 0)] [string] $Archive,
    # By default the digest is read from the archive's .sha256 file.
    [string] $Sha256,
    # Options of `skipline install`.
    [Parameter(ValueFromRemainingArguments = $true)] [string[]] $Options = @()
)
$ErrorActionPreference = 'Stop'

function Stop-Install([string] $Message) {
    [Console]::Error.WriteLine("install.ps1: $Message")
    exit 1
}

if (-not (Test-Path -LiteralPath $Archive -PathType Leaf)) { Stop-Install "$Archive is not a file" }
if (-not $Sha256) {
    if (-not (Test-Path -LiteralPath "$Archive.sha256")) {
        Stop-Install "$Archive.sha256 is missing: put it beside the archive, or pass -Sha256"
    }
    $Sha256 = (-split (Get-Content -LiteralPath "$Archive.sha256" -Raw))[0]
}
$found = (Get-FileHash -LiteralPath $Archive -Algorithm SHA256).Hash
if ($found -ne $Sha256) {
    Stop-Install "the SHA-256 of $Archive is $found, not $Sha256. Nothing was installed; download it again."
}

$unpacked = Join-Path ([IO.Path]::GetTempPath()) ([IO.Path]::GetRandomFileName())
try {
    Add-Type -AssemblyName System.IO.Compression.FileSystem
    [IO.Compression.ZipFile]::ExtractToDirectory((Convert-Path -LiteralPath $Archive), $unpacked)
    $program = Get-ChildItem -LiteralPath $unpacked -Recurse -Filter skipline.exe
    # Windows PowerShell would take the program's progress lines for errors.
    $ErrorActionPreference = 'Continue'
    $global:LASTEXITCODE = 1
    & $program.FullName install @Options
    exit $LASTEXITCODE
}
finally {
    Remove-Item -LiteralPath $unpacked -Recurse -Force -ErrorAction SilentlyContinue
}
