"""Refuse every system call that a calculation does not need, with libseccomp.

What is missing from the list matters most: sockets, new processes, signals to other processes,
shared memory, and changes to a file's mode, owner or times, which Landlock does not guard.
"""

import ctypes
import errno
import os
lazy import fcntl
lazy import termios

_ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    open openat creat access faccessat faccessat2 stat lstat fstat newfstatat statx statfs fstatfs
    getdents getdents64 readlink readlinkat getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 ftruncate fsync fdatasync sendfile
    brk mmap munmap mremap mprotect madvise mbind membarrier
    futex set_robust_list rseq sched_yield sched_getaffinity getcpu exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid getrlimit getrandom uname sysinfo
"""
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000
_EQUAL, _MASKED_EQUAL = 4, 7
_CLONE_THREAD = 0x10000


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    )


def library() -> ctypes.CDLL:
    """Raises OSError if libseccomp is not installed."""
    return ctypes.CDLL("libseccomp.so.2")


def restrict() -> None:
    seccomp = library()
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(_FAIL_WITH | errno.EPERM))

    def add(name: str, *conditions: tuple[int, ...], action: int = _ALLOW) -> None:
        number = seccomp.seccomp_syscall_resolve_name(name.encode())
        if number >= 0:  # each architecture lacks some
            array = (_Comparison * len(conditions))(*(_Comparison(*each) for each in conditions))
            _check(seccomp.seccomp_rule_add_array(rules, action, number, len(array), array))

    for name in _ALLOWED.split():
        add(name)
    add("clone", (0, _MASKED_EQUAL, _CLONE_THREAD, _CLONE_THREAD))
    # A filter cannot read clone3's flags. Told that it does not exist, libc uses clone.
    add("clone3", action=_FAIL_WITH | errno.ENOSYS)
    add("kill", (0, _EQUAL, os.getpid()))
    add("tgkill", (0, _EQUAL, os.getpid()))
    add("prlimit64", (0, _EQUAL, 0), (2, _EQUAL, 0))  # read the limits, never set them
    for command in ("F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL"):
        add("fcntl", (1, _EQUAL, getattr(fcntl, command)))
    for request in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        add("ioctl", (1, _EQUAL, request))
    _check(seccomp.seccomp_load(rules))


def _check(result: int) -> None:
    if result < 0:
        raise OSError(-result, f"libseccomp: {os.strerror(-result)}")
