#include "compiler/protocol/messages.h"

#include <cerrno>

#include <poll.h>
#include <sys/socket.h>

#include "compiler/binary/stored/stored.h"

namespace r600cl::compiler {
namespace {

constexpr u32 kMaxMessageBytes = kGiB;
constexpr int kPollMilliseconds = 250;

struct MessageHeader {
  MessageKind kind = MessageKind::Hello;
  u32 bytes = 0;
};

bool should_retry(ssize_t result) { return result < 0 && (errno == EAGAIN || errno == EINTR); }

}  // namespace

std::vector<u8> write_request(const Request& request) {
  stored::Builder out;
  const auto recipe = stored::write(out, request.recipe);
  const auto directory = request.directory ? out.CreateString(*request.directory) : 0;
  const auto listed = out.CreateVectorOfStrings(request.listed_passes);
  const auto skipped = out.CreateVectorOfStrings(request.skipped);
  const auto tuning = request.tuning ? stored::write(out, *request.tuning) : 0;
  out.Finish(stored::CreateRequest(out, recipe, directory, static_cast<u8>(request.backend),
                                   request.seconds, request.memory_mb, request.list_ir,
                                   request.list_isa, listed, skipped, tuning));
  return {out.GetBufferPointer(), out.GetBufferPointer() + out.GetSize()};
}

Request read_request(std::span<const u8> bytes) {
  const stored::Verified<stored::Request> in(bytes);
  Request request{.recipe = stored::read(*in->recipe()),
                  .backend = static_cast<Backend>(in->backend()),
                  .seconds = in->seconds(),
                  .memory_mb = in->memory_mb(),
                  .list_ir = in->list_ir(),
                  .list_isa = in->list_isa()};
  if (in->directory() != nullptr) request.directory = in->directory()->str();
  for (const auto* name : *in->listed_passes()) request.listed_passes.push_back(name->str());
  for (const auto* name : *in->skipped()) request.skipped.push_back(name->str());
  if (in->tuning() != nullptr) request.tuning = stored::read(*in->tuning());
  return request;
}

bool Channel::send(MessageKind kind, std::span<const u8> bytes) const {
  const MessageHeader header{kind, static_cast<u32>(bytes.size())};
  return bytes.size() <= kMaxMessageBytes && send_all(std::as_bytes(std::span(&header, 1))) &&
         send_all(std::as_bytes(bytes));
}

bool Channel::send(MessageKind kind, std::string_view text) const {
  return send(kind, std::span(reinterpret_cast<const u8*>(text.data()), text.size()));
}

std::optional<Message> Channel::receive() const {
  MessageHeader header;
  if (!receive_all(std::as_writable_bytes(std::span(&header, 1))) ||
      header.kind < MessageKind::Hello || header.kind > MessageKind::Failed ||
      header.bytes > kMaxMessageBytes) {
    return std::nullopt;
  }
  Message message{header.kind, std::vector<u8>(header.bytes)};
  if (!receive_all(std::as_writable_bytes(std::span(message.bytes)))) return std::nullopt;
  return message;
}

bool Channel::await(short events) const {
  pollfd watched{.fd = socket_, .events = events};
  poll(&watched, 1, deadline_ == Clock::time_point::max() ? -1 : kPollMilliseconds);
  return watched.revents != 0 || !expired();
}

bool Channel::send_all(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count > 0) {
      bytes = bytes.subspan(count);
    } else if (!should_retry(count) || !await(POLLOUT)) {
      return false;
    }
  }
  return true;
}

bool Channel::receive_all(std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = recv(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (count > 0) {
      bytes = bytes.subspan(count);
    } else if (!should_retry(count) || !await(POLLIN)) {
      return false;
    }
  }
  return true;
}

}  // namespace r600cl::compiler
