#!/bin/sh
# assemble.sh PAGE STYLE SCRIPT   prints the page with the other two inside it
#
# The page's security policy names both by their hashes, so a browser runs nothing else.
set -eu

# An element's text begins with the line break that follows its tag.
digest() {
    { echo && cat "$1"; } | sha256sum | cut -d ' ' -f 1 | tr a-f A-F | basenc --base16 -d | base64
}

sed -e "s|@STYLE_HASH@|$(digest "$2")|" -e "s|@SCRIPT_HASH@|$(digest "$3")|" \
    -e "/^<style>$/r $2" -e "/^<script>$/r $3" "$1"
