// Comes before MinGW's own header of this name, which all its others include. It puts a program's streams in
// binary mode, as on Linux. In text mode, the byte 10 in a message's length would become two bytes.
#include_next <_mingw.h>

#if !defined(JUDGER_BINARY_STREAMS) && !defined(__ASSEMBLER__) && !defined(RC_INVOKED)
#define JUDGER_BINARY_STREAMS
int judger_setmode(int, int) __MINGW_ASM_CALL(_setmode);  // under another name, so as to clash with nothing

__attribute__((constructor(101))) static void judger_binary_streams(void) {
    int fd;
    for (fd = 0; fd < 3; fd++) judger_setmode(fd, 0x8000);  // _O_BINARY
}
#endif
