# What the recipes share. A recipe's one argument is the subject folder to make, which must not exist.
set -eu
export LC_ALL=C
[ $# = 1 ] && [ ! -e "$1" ] || { echo "usage: sh $0 NEW-FOLDER" >&2; exit 2; }
rtslab=${RTSLAB:-$(cd "$(dirname "$0")/../.." && pwd)/build/rtslab}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$1/inputs" "$1/versions"
subject=$(cd "$1" && pwd)

# Unpacks Debian 12's source package $1 as $subject/src and sets $version. It needs no root, and leaves the system's
# package lists alone: the private list is the system's own Debian entries, as deb-src.
fetch_source() {
    mkdir -p "$work/lists/partial" "$work/cache"
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' 'Created-By: Packages' |
        sed -n -E 's,^(.*/debian(-security)?/ bookworm(-security)?)$,deb-src \1 main,p' | sort -u > "$work/sources.list"
    [ -s "$work/sources.list" ] || { echo "$0: this recipe needs Debian 12's package sources" >&2; exit 1; }
    for command in update "source --download-only $1"; do
        (cd "$work" && apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- \
            -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" -o APT::Sandbox::User="$(id -un)" $command)
    done
    dpkg-source --no-check -x "$work"/*.dsc "$work/source" > "$work/log" # apt has checked it
    version=$(dpkg-parsechangelog -l "$work/source/debian/changelog" -S Version)
    mv "$work/source" "$subject/src"
}
