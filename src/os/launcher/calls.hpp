#pragma once

#include <linux/audit.h>
#include <sys/syscall.h>

#include <array>
#include <cstdint>

// The system calls that a watch stops at. The launcher filters for them, and the gate reads them.
namespace perfgate::os::calls {

// Every watch has these.
inline constexpr std::array of_files{
#ifdef SYS_open
    SYS_open,     SYS_creat,   SYS_rename, SYS_link,
#endif
#ifdef SYS_renameat
    SYS_renameat,
#endif
    SYS_openat,   SYS_openat2, SYS_execve, SYS_execveat, SYS_renameat2, SYS_linkat};

// Every watch has these too. A watched program cannot itself trace or watch another.
inline constexpr std::array of_watching{SYS_ptrace, SYS_seccomp};

// With these a program gets others to work for it, or meets a second copy of itself.
inline constexpr std::array of_company{
#ifdef SYS_fork
    SYS_fork,  SYS_vfork,
#endif
    SYS_clone, SYS_clone3, SYS_socket, SYS_flock, SYS_io_uring_setup, SYS_shmget};

// A close watch has those of files, all that follow, and mmap of code.

// Their first argument is a path.
inline constexpr std::array on_a_path{
#ifdef SYS_open
    SYS_stat,      SYS_lstat,  SYS_access,   SYS_readlink, SYS_unlink,    SYS_rmdir,
    SYS_mkdir,     SYS_chmod,  SYS_chown,    SYS_lchown,   SYS_utime,     SYS_utimes,
#endif
    SYS_chdir,     SYS_statfs, SYS_truncate, SYS_getxattr, SYS_lgetxattr, SYS_listxattr,
    SYS_llistxattr};

// Their first is a folder, and their second a path from there.
inline constexpr std::array in_a_folder{SYS_newfstatat, SYS_statx,    SYS_faccessat, SYS_faccessat2,
                                        SYS_readlinkat, SYS_unlinkat, SYS_mkdirat,   SYS_fchmodat,
                                        SYS_fchownat,   SYS_utimensat};

inline constexpr std::array of_listing{
#ifdef SYS_getdents
    SYS_getdents,
#endif
    SYS_getdents64};

inline constexpr std::array of_sockets{SYS_socket, SYS_connect};

// With these a program can reach other processes, or files, where the watch cannot follow.
inline constexpr std::array out_of_sight{
    SYS_io_uring_setup, SYS_open_by_handle_at, SYS_shmget, SYS_msgget,
    SYS_semget,         SYS_mq_open,           SYS_listen, SYS_mount,
    SYS_chroot,         SYS_pivot_root,        SYS_setns,  SYS_unshare};

// The calls of any other instruction set have other numbers. 0 where it is not known.
#if defined(__x86_64__)
inline constexpr std::uint32_t architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
inline constexpr std::uint32_t architecture = AUDIT_ARCH_AARCH64;
#else
inline constexpr std::uint32_t architecture = 0;
#endif

}  // namespace perfgate::os::calls
