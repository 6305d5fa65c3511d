name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  # Publishes the very files that CI smoke-checked.
  publish:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5

      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(jq --raw-output .version package.json)"

      - uses: actions/download-artifact@v5
        with:
          name: downloads
          path: dist

      - name: Check the downloads, and unpack the image's binaries
        run: |
          (cd dist && sha256sum --check --ignore-missing SHA256SUMS)
          mkdir binaries
          tar -xzOf dist/zabbix-ai-cli-mcp-linux-x64.tar.gz zabbix-ai-cli-mcp > binaries/amd64
          tar -xzOf dist/zabbix-ai-cli-mcp-linux-arm64.tar.gz zabbix-ai-cli-mcp > binaries/arm64

      - uses: docker/setup-buildx-action@v3

      - name: Push the image
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}"
          tags=(--tag "$image:${GITHUB_REF_NAME#v}")
          [[ $GITHUB_REF_NAME == *-* ]] || tags+=(--tag "$image:latest")
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker buildx build --push --platform linux/amd64,linux/arm64 --build-context binaries=binaries \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "${tags[@]}" .

      - name: Create the release
        run: |
          flags=(--verify-tag --generate-notes)
          [[ $GITHUB_REF_NAME != *-* ]] || flags+=(--prerelease)
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" dist/*
