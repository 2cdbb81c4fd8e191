// libgit2 starts and stops its SSH library whether or not it is used. Portable.cmake has the rest.
extern "C" {

int libssh2_init(int /*flags*/) {
  return 0;
}

void libssh2_exit() {}
}
