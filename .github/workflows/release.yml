# Publishes a release for each tag vX.Y.Z, which must be the version in CMakeLists.txt.
name: release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check the version
        run: grep -F "project(perfgate VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - name: Build on Debian 12
        run: |
          docker run --rm --volume "$PWD:/source" --workdir /source debian:12 bash -ec '
            ci/build -DPERFGATE_PORTABLE=ON
            ci/pack-release build release
            ci/pack-sources release/*.tar.gz'
      - name: Try it with nothing installed
        run: sudo ci/try-release release/*.tar.gz
      - uses: actions/upload-artifact@v7
        with:
          name: release-${{ matrix.runner }}
          path: release
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: release-*
          merge-multiple: true
          path: release
      - run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
