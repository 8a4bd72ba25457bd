#include "tests/cluster/lossy_relay.hpp"

#include <arpa/inet.h>
#include <doctest/doctest.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <utility>
#include <vector>

namespace latdb::testing {
namespace {

sockaddr_in loopback(int port) {
  return {AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
}

int new_socket() { return socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0); }

}  // namespace

LossyRelay::LossyRelay(int target_port) : listener_(new_socket()) {
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  REQUIRE(bind(listener_, reinterpret_cast<sockaddr*>(&address), size) == 0);
  REQUIRE(listen(listener_, 16) == 0);
  getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size);
  port_ = ntohs(address.sin_port);
  acceptor_ = std::thread([this, target_port] { accept_all(target_port); });
}

LossyRelay::~LossyRelay() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  close(listener_);
}

void LossyRelay::run_before(std::string text, std::string command) {
  awaited_text_ = std::move(text);
  command_ = std::move(command);
  is_awaiting_ = true;
}

void LossyRelay::accept_all(int target_port) {
  std::vector<std::jthread> connections;
  for (int client = 0; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    connections.emplace_back([this, client, target = loopback(target_port)] {
      const int server = new_socket();
      if (connect(server, reinterpret_cast<const sockaddr*>(&target), sizeof target) == 0)
        relay(client, server);
      close(server);
      close(client);
    });
  }
}

void LossyRelay::relay(int client, int server) {
  std::array<pollfd, 2> ends{{{client, POLLIN, 0}, {server, POLLIN, 0}}};
  std::array<char, 65'536> bytes{};
  bool is_answering = false;
  while (poll(ends.data(), ends.size(), -1) > 0) {
    const bool is_from_server = ends[0].revents == 0;
    const ssize_t size = read(is_from_server ? server : client, bytes.data(), bytes.size());
    const bool starts_answer = !std::exchange(is_answering, is_from_server) && is_from_server;
    if (size <= 0 || (starts_answer && --answers_left_ == 0)) return;
    const std::string_view got(bytes.data(), static_cast<std::size_t>(size));
    if (is_awaiting_ && got.find(awaited_text_) != std::string_view::npos &&
        is_awaiting_.exchange(false))
      CHECK(std::system(command_.c_str()) == 0);
    send(is_from_server ? client : server, got.data(), got.size(), MSG_NOSIGNAL);
  }
}

}  // namespace latdb::testing
