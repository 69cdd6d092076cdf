/* import, export and --key-type, on files that the real systems wrote. */
#include <criterion/criterion.h>
#include <string.h>

#include "tests/cli/files.h"

TestSuite(exchange, .init = files_enter, .fini = workspace_leave);

/* Links a folder of the repository, or beside it, into the workspace as "from". */
static void use_files(const char *relative) {
    g_autofree char *folder = source_path(relative);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        cr_skip_test("%s is absent", relative);
    }
    expect(0, "", "--version; ln -s '%s' from", folder);
}

Test(exchange, agrees_with_the_published_files) {
    use_files("../shared/data/formats");
    expect(0, "", "--version; printf '%%s\\n' hello parquet bloom filter >four; seq 0 99 >ints");
    expect(0, "", "build --filter parquet:bits=8192 -o f four");
    expect(0, "BYTE_ARRAY", "export --format parquet f -o - | cmp - from/bloom_filter.xxhash.bin");
    expect(0, "", "import --format parquet --key-type string from/bloom_filter.xxhash.bin -o f");
    cr_expect_eq(query_count("f", "four"), 4);
    expect(2, "Murmur3", "import --format parquet --key-type string from/bloom_filter.bin -o f");

    expect(0, "", "build --filter guava --key-type int32 -n 500 -o f ints");
    expect(0, "Funnels.integerFunnel()", "export --format guava f -o - | cmp - from/guava-*.bin");
    expect(0, "", "import --format guava --key-type int32 from/guava-*.bin -o f");
    cr_expect_eq(query_count("f", "ints"), 100);

    expect(0, "",
           "--version; printf '%%s\\n' Hello 'This is' a test How 'are you' 'doing ' today "
           "'the quick' 'brown fox' jumps over 'the lazy' dog >values");
    for (int i = 0; i < 2; i++) {
        expect(0, "", "import --format parquet from/*_%s.parquet -o f", i ? "length" : "stats");
        expect(0, "spaces", "build --filter parquet:bits=%d -o ours values && cmp f ours",
               8192 << i);
    }
}

/* tests/exchange/data/README.md says how these were made. */
Test(exchange, finds_each_filter_of_a_file_from_duckdb) {
    use_files("tests/exchange/data");
    const char *import = "import --format parquet from/duckdb.parquet -o f";
    expect(2, "row group, from 0 to 1", "%s --column text", import);
    expect(2, "row group, from 0 to 1", "%s --column text --row-group 2", import);
    expect(2, "Bloom filter: text, narrow, wide, real", "%s --row-group 0", import);
    expect(2, "choose a column", "%s --row-group 0 --column none", import);
    expect(2, "neither strings nor", "%s --row-group 0 --column real", import);
    expect(2, "type int32", "%s --row-group 0 --column narrow --key-type int64", import);
    static const char *const columns[][2] = {
        {"text", "string"}, {"narrow", "int32"}, {"wide", "int64"}};
    for (int group = 0; group < 2; group++) {
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
            expect(0, "", "%s --row-group %d --column %s", import, group, columns[i][0]);
            expect(0, "", "--version; seq %d %d >values", 100 * group - 50, 100 * group + 49);
            expect(0, "", "build --filter parquet:bits=1024 --key-type %s -o ours values",
                   columns[i][1]);
            expect(0, "header", "export --format parquet f -o theirs");
            expect(0, "header", "export --format parquet ours -o - | cmp - theirs");
            cr_expect_eq(query_count("f", "values"), 100);
        }
    }
}

Test(exchange, builds_the_links_that_redis_built) {
    use_files("tests/exchange/data");
    expect(0, "", "import --format redisbloom - -o theirs <from/redis.csv");
    expect(0, "", "--version; seq -f 'user:%%g@example.org' 1000 >users");
    expect(0, "", "build --filter redisbloom -n 50 --fpr 2%% -o ours users && cmp ours theirs");
}

Test(exchange, the_key_type_is_stored_and_held_to) {
    static const char *const specs[] = {"guava", "cuckoo"};
    expect(0, "",
           "--version; printf '%%s\\n' -2147483648 -7 2147483647 >signed; echo 2147483648 >big");
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        expect(0, "", "build --filter %s --key-type int32 -n 10k --fpr 0.1%% -o f signed",
               specs[i]);
        expect(0, "", "info f | grep -q 'key type *int32$' && cp f before");
        cr_expect_eq(query_count("f", "signed"), 3);
        expect(2, "--key-type int32", "query f signed --key-type int64");
        expect(2, "line 1: \"2147483648\" is not a whole number from -2^31", "add f big");
        assert_unchanged("f");
        expect(0, "", "build --filter %s --key-type int64 -n 10k --fpr 0.1%% -o g big", specs[i]);
        expect(2, "type of integer", "merge -o both f g");
    }
    expect(1, "the first is -2147483648", "remove g signed >left");
    expect(0, "", "--version; cmp left signed");
    expect(2, "from 0 to 2^64", "build --key-type u64 -o f signed");
}

Test(exchange, refusals_say_what_to_do_and_write_nothing) {
    expect(0, "", "build -o native a && \"$0\" build --filter guava -o f a");
    expect(0, "Funnels.stringFunnel(StandardCharsets.UTF_8)", "export --format guava f -o before");
    expect(2, "--filter guava", "export --format guava native -o out");
    expect(2, "--filter redisbloom", "export --format redisbloom f -o out");
    expect(2, "parquet, guava, redisbloom", "export f -o out");
    expect(2, "parquet, guava, redisbloom", "import --format standard before -o out");
    expect(2, "give --key-type", "import --format guava before -o out");
    expect(2, "also the output", "import --format guava --key-type string before -o before");
    expect(2, "No such file", "import --format guava --key-type string missing -o out");
    expect(2, "empty", "import --format redisbloom /dev/null -o out");
    expect(2, "No space", "export --format guava f -o /dev/full");
    expect(0, "", "--version; test ! -e out");
}

Test(exchange, commands_for_redis_replace_a_key_only_if_asked) {
    expect(0, "", "build --filter redisbloom -o ids.flt a");
    expect(0, "key 'ids', unless that exists", "export --format redisbloom ids.flt -o out");
    expect(0, "", "--version; grep -aq '^RENAMENX.$' out && ! grep -aq '^RENAME.$' out");
    expect(0, "in place of",
           "export --format redisbloom ids.flt --replace --key 'a\r\nFLUSHALL' -o out");
    expect(0, "", "--version; grep -aA4 '^RENAME.$' out | tail -n 1 | grep -q '^.11.$'");
    expect(0, "", "import --format redisbloom out -o again && cmp again ids.flt");
}

Test(exchange, says_whose_figures_are_whose) {
    expect(0, "misses the target of 1%: at capacity its rate is 1.4",
           "build --filter parquet -n 27000 -o f a");
    g_autoptr(outcome) bench = filterlab("bench --filters guava -n 100 --probes 100 --samples 3");
    cr_expect(strstr(bench->out, "timings are of filterlab's code"), "%s%s", bench->out,
              bench->err);
}
