name: Newer Zabbix

# The images change under their tags, so a release does not wait for this.
on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  images:
    name: Tests on the Zabbix ${{ matrix.zabbix }} images
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        zabbix: ["7.2", "7.4"]
    env:
      ZABBIX_LAB_DRIVER: compose
      ZABBIX_LAB_VERSIONS: ${{ matrix.zabbix }}
    steps:
      - uses: actions/checkout@v5
      - run: npm test
