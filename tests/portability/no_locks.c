/* With LD_PRELOAD, every file system refuses locks, as Lustre does without the option flock. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stddef.h>

int fcntl(int fd, int cmd, ...)
{
    int (*real)(int, int, ...) = NULL;
    va_list arguments;

    if (cmd == F_SETLK || cmd == F_OFD_SETLK) {
        errno = ENOSYS;
        return -1;
    }
    va_start(arguments, cmd);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    *(void **)&real = dlsym(RTLD_NEXT, "fcntl");
    return real(fd, cmd, argument);
}
