/* Debian 12 compiles clang's 128-bit division for WebAssembly with a stack protector, which its
 * wasi-libc does not supply. These are weak, so that a later wasi-libc's own take their place. */
#include <stdint.h>

void __stack_chk_fail(void);

__attribute__((weak)) uintptr_t __stack_chk_guard = 0x5a3c96e1;

__attribute__((weak)) void __stack_chk_fail(void) {
    __builtin_trap();
}
