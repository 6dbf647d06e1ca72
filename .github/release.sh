#!/usr/bin/env bash
# The steps of a release that need neither a registry nor GitHub, kept here so that tests can run them.
set -euo pipefail

fail() {
  echo "release: $1" >&2
  exit 1
}

notes() {
  awk -v heading="## $VERSION" '/^## / { inside = ($0 == heading); next } inside' CHANGELOG.md
}

[[ $VERSION =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]] || fail "the version must look like 1.2.3"
major="v${VERSION%%.*}"

case $1 in
  verify)
    [[ $GITHUB_REF == "refs/heads/$DEFAULT_BRANCH" ]] || fail "release from $DEFAULT_BRANCH"
    grep -qxF "version = \"$VERSION\"" Cargo.toml || fail "Cargo.toml has another version"
    [[ -n $(notes) ]] || fail "CHANGELOG.md has no section '## $VERSION'"
    [[ -z $(git tag --list "v$VERSION") ]] || fail "v$VERSION is already released"
    newest=$({ git tag --list "$major.*"; echo "v$VERSION"; } | sort --version-sort | tail -n 1)
    [[ $newest == "v$VERSION" ]] || fail "$newest is newer, and $major must not move back"
    ;;
  package) # IMAGE: takes the static binary out of it
    engine=${ENGINE:-docker}
    [[ $("$engine" run --rm --network=none "$2" --version) == "ci-router $VERSION" ]] || fail "the image has another version"
    mkdir -p dist
    container=$("$engine" create "$2")
    "$engine" cp "$container:/ci-router" dist/ci-router
    "$engine" rm "$container" > /dev/null
    tar --create --gzip --owner=0 --group=0 --file "dist/ci-router-linux-$ARCH.tar.gz" LICENSE -C dist ci-router
    rm dist/ci-router
    ;;
  tag) # IMAGE@DIGEST: the tagged commit runs it, and the branch keeps building from the Dockerfile
    [[ $2 =~ ^[a-z0-9._/-]+@sha256:[0-9a-f]{64}$ ]] || fail "the image must be pinned by its digest"
    git checkout --quiet --detach
    sed -i "s|^  image: Dockerfile\$|  image: docker://$2|" action.yml
    git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
      commit --quiet --message "Release $VERSION" action.yml
    git tag "v$VERSION"
    git push --quiet origin "refs/tags/v$VERSION"
    ;;
  assets)
    notes > dist/notes.md
    (cd dist && sha256sum ./*.tar.gz > SHA256SUMS)
    ;;
  move-major)
    git push --quiet --force origin "v$VERSION^{commit}:refs/tags/$major"
    ;;
  *) fail "unknown step $1" ;;
esac
