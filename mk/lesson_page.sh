#!/bin/sh
# lesson_page.sh FILTERLAB PAGE FOLDER   renews the generated blocks of a lesson's page
#
# A block runs from "<!-- output -->" to "<!-- end -->", and holds what the "filterlab lesson" command
# above it prints. "<!-- output: TITLE -->" holds only that part, without its charts. The page's Nth
# command writes to FOLDER/N. The page is replaced only once every block is filled.
set -euf
program=$1 page=$2 folder=$3
rm -rf "$folder"
mkdir -p "$folder"

part_of() {
    awk -v title="### $2" '
        /^### / { on = $0 == title; found += on; next }
        on && !/^!\[/ { print }
        END { if (!found) { print FILENAME " has no " title >"/dev/stderr"; exit 1 } }' "$1" >"$1.part"
    cat -s "$1.part"
}

runs=0 name='' in_block=''
while IFS= read -r line; do
    [ "$line" != '<!-- end -->' ] || in_block=''
    [ -z "$in_block" ] || continue
    printf '%s\n' "$line"
    case $line in
    'filterlab lesson '*)
        runs=$((runs + 1))
        # shellcheck disable=SC2086 # the line is split into the command's words
        set -- ${line#filterlab}
        name=$2
        "$program" "$@" --out "$folder/$runs" >/dev/null
        ;;
    '<!-- output -->')
        in_block=1
        # The page has asked the question already.
        sed -e '1,/^$/{/./d}' -e 's|^\(!\[.*\](\)|\1../../plots/lessons/|' "$folder/$runs/$name.md"
        echo
        ;;
    '<!-- output: '*' -->')
        in_block=1
        title=${line#'<!-- output: '}
        part_of "$folder/$runs/$name.md" "${title%' -->'}"
        ;;
    esac
done <"$page" >"$folder/page.md"

if [ -n "$in_block" ]; then
    echo "$page: a block has no <!-- end -->" >&2
    exit 1
fi
cp "$folder/page.md" "$page"
