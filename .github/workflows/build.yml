# UNTESTED: this workflow has never been run. Only its Linux build command has, by hand.
name: Build

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The archive needs a C library at least as new as the one that it was built on.
        os: [ubuntu-22.04, windows-2022]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
      - run: python packaging/dev.py build
      - name: Make the installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $folder = (Get-ChildItem dist -Directory -Filter 'overread-*-cpu').FullName
          $version = (Get-Content "$folder\build.json" | ConvertFrom-Json).version
          iscc "/DSource=$folder" "/DVersion=$version" packaging\windows\overread.iss
      - uses: actions/upload-artifact@v4
        with:
          name: overread-${{ runner.os }}
          path: |
            dist/*.tar.gz
            dist/*.zip
            dist/*.sha256
            dist/*-setup.exe
