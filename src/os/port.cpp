#include "os/port.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include "util/error.hpp"
#include "util/files.hpp"

namespace perfgate::os {
namespace {

template <class Address>
bool connects_to(int family, const Address& address) {
  const Descriptor probe(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  // A listener whose queue is full would keep it waiting.
  const timeval patience{.tv_sec = 1, .tv_usec = 0};
  setsockopt(probe.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  return connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace

int free_port() {
  const Descriptor holder(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET};
  auto* const any = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(holder.get(), any, size) != 0 || getsockname(holder.get(), any, &size) != 0) {
    throw Error("cannot find a free port: " + system_error_text(),
                "check that this machine allows TCP sockets, and has ports left");
  }
  return ntohs(address.sin_port);
}

bool accepts_connections(int port) {
  const in_port_t number = htons(static_cast<in_port_t>(port));
  return connects_to(AF_INET, sockaddr_in{.sin_family = AF_INET,
                                          .sin_port = number,
                                          .sin_addr = {htonl(INADDR_LOOPBACK)}}) ||
         connects_to(AF_INET6, sockaddr_in6{.sin6_family = AF_INET6,
                                            .sin6_port = number,
                                            .sin6_addr = in6addr_loopback});
}

}  // namespace perfgate::os
