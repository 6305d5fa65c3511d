name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    name: Lint, types and tests on Zabbix 7.0 and 6.0
    runs-on: ubuntu-24.04
    # The lab runs on Debian 12. buildah needs the privileges for its mounts.
    container:
      image: node:20-bookworm
      options: --init --privileged
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: .ci/run

  workflows:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v5
      - uses: docker://rhysd/actionlint:1.7.12

  stand-in:
    name: Tests behind the stand-in for Zabbix 7.4
    runs-on: ubuntu-24.04
    container:
      image: node:20-bookworm
      options: --init
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: npm test -- --stand-in=7.4

  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - run: npm run build:all
      - uses: actions/upload-artifact@v4
        with:
          name: downloads
          path: |
            dist/*.tar.gz
            dist/*.mcpb
            dist/SHA256SUMS
          compression-level: 0
          retention-days: 7

  smoke:
    name: tools/list on ${{ matrix.platform }}
    needs: build
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 10
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: windows-x64, runner: windows-2025, suffix: .exe }
          - { platform: windows-arm64, runner: windows-11-arm, suffix: .exe }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: downloads
          path: dist
      - run: tar -xzf dist/zabbix-ai-cli-mcp-${{ matrix.platform }}.tar.gz -C dist
      - run: node scripts/smoke.mjs dist/zabbix-ai-cli-mcp${{ matrix.suffix }} mcp

  image:
    name: tools/list in the image on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    steps:
      - uses: actions/checkout@v5
      - run: docker build --tag zabbix-ai-cli-mcp .
      - run: node scripts/smoke.mjs docker run --rm --interactive --read-only --network none zabbix-ai-cli-mcp
