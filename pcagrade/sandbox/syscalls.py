"""The system calls that a confined child may make. Any other fails as if the kernel lacked it."""

from __future__ import annotations

import errno
import fcntl
import os
import socket
import termios
from contextlib import suppress

from seccompy import Action, ArgCmp, CmpOp, Filter, supported

_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 sendfile
    open openat creat stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    getdents getdents64 readlink readlinkat getcwd chdir fchdir umask ftruncate fsync fdatasync
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect msync
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait sigaltstack restart_syscall pause
    alarm setitimer getitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait sendto recvfrom getsockname
    getpid getppid gettid getuid geteuid getgid getegid getrlimit getrusage getrandom uname sysinfo
"""
# Landlock does not govern modes, owners or times. Copying a file sets them, so they succeed and do nothing.
_IGNORED = "chmod fchmod fchmodat fchmodat2 chown fchown fchownat utimensat"
# The same as the default, but with an error that tells the student more.
_REFUSED = "socket fork vfork execve kill tgkill"

_CLONE_THREAD = 0x10000
_FIRST_PRIVILEGED_ADVICE = 100


def build_filter() -> Filter:
    rules = Filter(default=Action.ERRNO | errno.ENOSYS)
    # Before its third version, Landlock lets a file that is opened only to read be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        with suppress(ValueError):
            truncating = ArgCmp(flags, CmpOp.MASKED_EQ, os.O_TRUNC, os.O_TRUNC | os.O_ACCMODE)
            neither_way = ArgCmp(flags, CmpOp.MASKED_EQ, os.O_ACCMODE, os.O_ACCMODE)
            rules.errno(name, errno.EACCES, args=[truncating])
            rules.errno(name, errno.EACCES, args=[neither_way])
    for names, error in ((_ALLOWED, None), (_IGNORED, 0), (_REFUSED, errno.EPERM)):
        for name in names.split():
            with suppress(ValueError):  # not every architecture has every call
                rules.allow(name) if error is None else rules.errno(name, error)
    rules.allow("clone", args=[ArgCmp(0, CmpOp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)])
    rules.errno("clone", errno.EPERM)
    rules.allow("madvise", args=[ArgCmp(2, CmpOp.LT, _FIRST_PRIVILEGED_ADVICE)])
    rules.allow("prlimit64", args={0: 0, 2: 0})
    # asyncio wakes itself through a pair of stream sockets, which can reach nothing else.
    stream = ArgCmp(1, CmpOp.MASKED_EQ, socket.SOCK_STREAM, 0xF)
    rules.allow("socketpair", args=[ArgCmp(0, CmpOp.EQ, socket.AF_UNIX), stream])
    for command in (fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL):
        rules.allow("fcntl", args={1: command})
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        rules.allow("ioctl", args={1: request})
    rules.errno("ioctl", errno.ENOTTY)
    rules.errno("listxattr", errno.ENOTSUP)  # the one error that `shutil.copy2` takes in its stride
    # The binding looks for libc and compiles on first use. Do both now, rather than in every child.
    supported()
    _ = rules.program
    return rules
