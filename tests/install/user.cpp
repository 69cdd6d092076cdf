// A C++ program that uses the installed library.
#include <filterlab.h>

int main() {
    fl_config config{};
    config.filter = "cuckoo";
    config.capacity = 1000;
    config.fpr = 1e-6;
    config.keys = FL_KEYS_U64;
    fl_filter *filter = nullptr;
    const bool right = fl_create(&config, &filter, nullptr) == FL_OK &&
                       fl_insert_u64(filter, 1) == FL_OK && fl_query_u64(filter, 1) == FL_PRESENT &&
                       fl_query_u64(filter, 2) == FL_ABSENT;
    fl_destroy(filter);
    return right ? 0 : 1;
}
