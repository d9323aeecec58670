#pragma once

#include <cerrno>
#include <exception>
#include <stdexcept>

namespace r600cl::winsys {

// A request that Linux turned down. EINTR and EAGAIN never show: the request is repeated.
//   ENOMEM   an object is too large, or a submission's objects cannot all be placed
//   ENOSPC   from a submission: an object found no room in the GART on its way to VRAM
//   EBUSY    from a submission: acceleration is off, and the card is lost
//   EDEADLK  the card needs a reset that Linux could not carry out
//   EINVAL, ENOENT  a fault of ours; the reason is in Linux's log
class DrmError : public std::exception {
 public:
  // `what` is a literal, so that an error can be raised and kept without allocating.
  DrmError(const char* what, int error_number) : what_(what), error_number_(error_number) {}

  const char* what() const noexcept override { return what_; }
  int error_number() const { return error_number_; }
  bool is_lack_of_room() const { return error_number_ == ENOMEM || error_number_ == ENOSPC; }

 private:
  const char* what_;
  int error_number_;
};

// A card of ours that cannot be used. The message is a sentence with the cause and the remedy.
class UnusableCard : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A node of another driver, or a Radeon of another generation.
class ForeignCard : public UnusableCard {
 public:
  using UnusableCard::UnusableCard;
};

}  // namespace r600cl::winsys
