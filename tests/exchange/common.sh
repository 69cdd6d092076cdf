# shellcheck shell=sh
# What the checks against other systems share. $1 is the command; they run in a temporary folder.
set -eu
program=$(realpath "$1")
folder=$(mktemp -d)
trap remove_folder EXIT
cd "$folder"

remove_folder() {
    rm -rf "$folder"
}

filterlab() {
    "$program" "$@"
}

# make_keys TYPE N writes `keys`, and `probes` with those and as many others. Strings have every
# length up to 70 bytes and several scripts; integers have both signs, and their type's extremes.
make_keys() {
    case $1 in
    string)
        awk 'BEGIN { for (i = 0; i < 70; i++) print text = text sprintf("%c", 97 + i % 26) }'
        filterlab gen utf8 -n $(($2 * 2))
        ;;
    int32)
        printf '%s\n' -2147483648 2147483647
        seq -f %.0f $((-$2 * 997 / 2)) 997 $(($2 * 1500))
        ;;
    int64)
        printf '%s\n' -9223372036854775808 9223372036854775807
        seq -f %.0f $((-$2 * 9999999967 / 2)) 9999999967 $(($2 * 15000000000))
        ;;
    esac >probes
    head -n "$2" probes >keys
}
