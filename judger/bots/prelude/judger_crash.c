// Makes a C or C++ bot print its source lines as it crashes. bin/g++ links it in, and it is idle until then.
#include <backtrace.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

enum { MOST_SHOWN = 5, MOST_FRAMES = 100 };
static const char *program;
static int shown, frames;

// Only the bot's own file is read, since the libraries' debug data would take long and much memory.
int __real_backtrace_open(const char *, backtrace_error_callback, void *, int *);
__attribute__((weak)) int __wrap_backtrace_open(
    const char *name, backtrace_error_callback error, void *data, int *is_missing) {
    if (!strcmp(name, program)) return __real_backtrace_open(name, error, data, is_missing);
    if (is_missing) *is_missing = 1;
    return -1;
}

static void ignore(void *data, const char *message, int number) {}

static int show(void *data, uintptr_t address, const char *file, int line, const char *function) {
    if (file && line && strncmp(file, "/usr/", 5)) {
        char text[400];
        const char *own = strstr(file, "/bot/");
        file = own ? own + 5 : file;
        if (!strncmp(file, "./", 2)) file += 2;
        const char *label = shown++ ? "  called from" : "Crashed at";
        int size = snprintf(text, sizeof text, "%s %.300s:%d\n", label, file, line);
        if (write(2, text, size) < 0) return 1;
    }
    return shown == MOST_SHOWN || ++frames == MOST_FRAMES;
}

static void on_crash(int number) {
    struct backtrace_state *state = backtrace_create_state(program, 0, ignore, NULL);
    if (state) backtrace_full(state, 0, show, ignore, NULL);
    raise(number);  // the handler is reset, so the bot ends as it would have
}

__attribute__((constructor(101))) static void watch_for_crashes(void) {
    static char spare[1 << 18];  // the usual stack may be what ran out
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP};
    struct sigaction before, ours = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    sigaction(SIGSEGV, NULL, &before);
    if (before.sa_handler != SIG_DFL) return;  // a sanitizer is there already, and says more
    program = (const char *)getauxval(AT_EXECFN);
    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
    for (size_t n = 0; n < sizeof crashes / sizeof *crashes; n++) sigaction(crashes[n], &ours, NULL);
}
