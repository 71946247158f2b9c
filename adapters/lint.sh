#!/usr/bin/env bash
# Lints the adapters, their examples and the tests' plug-ins. It needs python3 and g++, and fetches
# the linters into target/. C# is skipped without dotnet.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=${ADAPTER_LINTERS:-$PWD/target/adapter-linters}
if [ ! -x "$tools/bin/clang-tidy" ]; then
  python3 -m venv "$tools"
  "$tools/bin/pip" install -q ruff==0.17.8 mypy==2.5.0 clang-format==23.1.8 clang-tidy==23.1.7
fi
PATH=$tools/bin:$PATH

python=(adapters/python tests/adapters)
ruff check --quiet --no-cache --config adapters/ruff.toml "${python[@]}"
ruff format --quiet --no-cache --config adapters/ruff.toml --diff "${python[@]}"
mypy --strict --python-version 3.10 --cache-dir "$tools/mypy-cache" adapters/python

clang-format --style=file:adapters/.clang-format --dry-run --Werror adapters/cpp/* tests/adapters/*.cpp
clang-tidy --quiet adapters/cpp/example.cpp -- -std=c++17 -Wall -Wextra -Wconversion
# As many games are built.
g++ -std=c++17 -fsyntax-only -fno-exceptions -fno-rtti -Wall -Wextra -Wpedantic -Wconversion -Wshadow \
  -Werror adapters/cpp/example.cpp

if ! command -v dotnet >/dev/null; then
  echo "skipped the lint of the C# adapter: dotnet is not installed"
  exit
fi
# On a copy, since a build writes beside its project.
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp adapters/csharp/*.cs adapters/csharp/*.csproj "$copy"
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
dotnet format whitespace "$copy" --folder --verify-no-changes
dotnet build "$copy" --source "$copy" --disable-build-servers -v quiet -warnaserror -p:AnalysisMode=Recommended
